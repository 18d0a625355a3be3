import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const FOLDER = join(dirname(require.resolve('#package')), 'apps/bench/peers');

export function installPeers(): void {
  if (existsSync(join(FOLDER, 'node_modules/.package-lock.json'))) return;
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: FOLDER, stdio: ['ignore', 2, 2] });
}

/** The peers are not there when this compiles, so each caller declares the little that it uses. */
export function loadPeer<Api>(name: string): Api {
  return createRequire(join(FOLDER, 'package.json'))(name) as Api;
}
