// Lets `npm start` and `npm test` work on a fresh clone. It is JavaScript because it runs before the compiler is there.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');

// An install ends with a build.
const args = installed ? ['run', '--silent', 'build'] : ['ci', '--include=dev', '--no-audit', '--no-fund'];
process.exit(spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' }).status ?? 1);
