import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const tests = ['**/*.spec.ts', '**/*.e2e-spec.ts'];
const inner = ['layer:contracts', 'layer:domain'];
const libraries = [...inner, 'layer:adapter'];

/** Arrows point one way: apps → adapters → domain → contracts. */
const boundaries = (allow) => ({
  '@nx/enforce-module-boundaries': [
    'error',
    {
      allow,
      checkDynamicDependenciesExceptions: ['.*'],
      depConstraints: [
        { sourceTag: 'layer:contracts', onlyDependOnLibsWithTags: [], allowedExternalImports: [] },
        { sourceTag: 'layer:domain', onlyDependOnLibsWithTags: inner, allowedExternalImports: ['luxon'] },
        { sourceTag: 'layer:adapter', onlyDependOnLibsWithTags: libraries },
        { sourceTag: 'layer:service', onlyDependOnLibsWithTags: libraries },
        { sourceTag: 'layer:cli', onlyDependOnLibsWithTags: libraries },
        { sourceTag: 'layer:browser', onlyDependOnLibsWithTags: ['layer:contracts'] },
        { sourceTag: 'layer:testing', onlyDependOnLibsWithTags: libraries },
        { sourceTag: 'layer:harness', onlyDependOnLibsWithTags: [...libraries, 'layer:testing'] },
      ],
    },
  ],
});

export default defineConfig(
  { ignores: ['dist', '.nx', '.midwatch', '**/node_modules'] },
  js.configs.recommended,
  {
    files: ['**/*.js', '**/*.mjs'],
    languageOptions: {
      globals: {
        AbortController: 'readonly',
        fetch: 'readonly',
        console: 'readonly',
        module: 'writable',
        process: 'readonly',
        require: 'readonly',
        URL: 'readonly',
      },
    },
  },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: tests,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { '@nx': nx },
    rules: {
      ...boundaries([]),
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  // Only the CLI, which launches them, imports the service apps.
  { files: ['apps/cli/**/*.ts'], ignores: tests, rules: boundaries(['#apps/*']) },
  {
    files: [
      'libs/{contracts,backtest,storage,runs,incidents,health,pings,dead-letters,reviews,outputs,triggers,skills,collections,monitors,watchers}/**/*.ts',
    ],
    ignores: tests,
    rules: {
      'no-restricted-imports': ['error', { patterns: ['node:*', '!node:crypto', '!node:util'] }],
      'no-restricted-globals': ['error', 'process', 'setTimeout', 'setInterval', 'performance', 'fetch'],
      'no-restricted-syntax': [
        'error',
        ...[
          'NewExpression[callee.name="Date"][arguments.length=0]',
          'MemberExpression[property.name="now"][object.name=/^Date(Time)?$/]',
          'Identifier[name=/^random/]',
        ].map((selector) => ({ selector, message: 'Decisions are pure: take time and randomness as arguments.' })),
      ],
    },
  },
  {
    files: ['apps/dashboard/src/**'],
    plugins: { 'react-hooks': reactHooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-syntax': [
        'error',
        { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: "Users' text stays text." },
      ],
    },
  },
  // What a library's tests share may use libs/testing, as they do.
  { files: ['libs/*/test/**'], rules: { '@nx/enforce-module-boundaries': 'off' } },
  {
    files: tests,
    extends: [ts.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
);
