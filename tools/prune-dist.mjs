// The compiler leaves behind what it made of a file that has since gone, and `budget.js` would hide a folder `budget/`.
import { existsSync, readdirSync, rmSync } from 'node:fs';

for (const file of existsSync('dist') ? readdirSync('dist', { recursive: true }) : []) {
  const [, source] = /^((?:apps|libs|migrations|tools)\/.*)\.(?:js|d\.ts)$/.exec(file) ?? [];
  if (source && !existsSync(`${source}.ts`)) rmSync(`dist/${file}`);
}
