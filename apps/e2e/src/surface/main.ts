// Writes compatibility/surface.txt from the build. Usage: main.js [--check | --allow-breaks]
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { compare, report } from './compare';
import { format, parse } from './listing';
import { survey } from './survey';

const FILE = join(__dirname, '../../../../../compatibility/surface.txt');
const { values } = parseArgs({ options: { check: { type: 'boolean' }, 'allow-breaks': { type: 'boolean' } } });

const text = format(survey());
const changes = compare(parse(existsSync(FILE) ? readFileSync(FILE, 'utf8') : ''), parse(text));
const breaks = changes.filter((change) => change.breaks);
if (values.check) {
  process.stdout.write(report(changes));
  process.exitCode = changes.length > 0 ? 1 : 0;
} else if (breaks.length > 0 && !values['allow-breaks']) {
  console.error(`${report(breaks)}\nIf no release had these, run \`npm run surface -- --allow-breaks\`.`);
  process.exitCode = 1;
} else {
  writeFileSync(FILE, text);
  console.log(`compatibility/surface.txt: ${changes.length - breaks.length} additions, ${breaks.length} breaks.`);
}
