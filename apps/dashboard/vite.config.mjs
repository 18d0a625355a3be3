import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  logLevel: 'warn',
  // From the source, since the CommonJS in dist/ could not be shaken.
  resolve: {
    alias: { '#libs/contracts': fileURLToPath(new URL('../../libs/contracts/src/index.ts', import.meta.url)) },
  },
  build: {
    outDir: '../../dist/dashboard',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    rolldownOptions: {
      // The contracts hash ids with it, which no page does.
      external: ['node:crypto'],
      treeshake: { moduleSideEffects: 'no-external' },
      // Libraries mark their modules "use client", which means nothing in a browser.
      onwarn: (warning, warn) => warning.code !== 'MODULE_LEVEL_DIRECTIVE' && warn(warning),
    },
  },
});
