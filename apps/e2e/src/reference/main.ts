// Writes docs/reference/ from the build and the source. Usage: main.js [--check]
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CHECKOUT } from '../surface/build';
import { apiPage } from './api';
import { cliPage } from './cli';
import { environmentPage } from './environment';
import { eventsPage } from './events';
import { filesPage } from './files';
import { limitsPage } from './limits';

const PAGES = {
  cli: cliPage,
  files: filesPage,
  environment: environmentPage,
  api: apiPage,
  events: eventsPage,
  limits: limitsPage,
};
const NOTICE = '<!-- `npm run reference` writes this page from the code. Change the code, and run it again. -->';
const { values } = parseArgs({ options: { check: { type: 'boolean' } } });

for (const [name, blocksOf] of Object.entries(PAGES)) {
  const page = `docs/reference/${name}.md`;
  const file = join(CHECKOUT, page);
  const text = `${[NOTICE, ...blocksOf()].filter(Boolean).join('\n\n')}\n`;
  if (existsSync(file) && readFileSync(file, 'utf8') === text) continue;
  if (values.check) {
    console.error(`${page} is not what the code gives. Run \`npm run reference\`.`);
    process.exitCode = 1;
  } else {
    writeFileSync(file, text);
    console.log(`Wrote ${page}`);
  }
}
