import { Help } from 'commander';
import type { Finding } from '#libs/contracts';
import { type Colour, print } from './streams';
import { count, oneLine } from './text';

const COLOURS: Record<Finding['level'], Colour | undefined> = { ok: undefined, warning: 'yellow', error: 'red' };
const MARGIN = ' '.repeat(9);

export function printFindings(findings: Finding[]): void {
  for (const { level, check, detail, fix } of findings) {
    print(level.padEnd(MARGIN.length) + besideMargin(`${check}: ${detail}`), COLOURS[level]);
    if (fix) print(MARGIN + besideMargin(`fix: ${fix}`));
  }
  const tally = (level: Finding['level']): string =>
    count(findings.filter((each) => each.level === level).length, level);
  print(`${tally('error')}, ${tally('warning')}.`, 'bold');
}

/** Wrapped on a terminal, and one line in a pipe. */
function besideMargin(text: string): string {
  const width = (process.stdout.columns || Infinity) - MARGIN.length;
  return new Help().boxWrap(oneLine(text), width).replaceAll('\n', `\n${MARGIN}`);
}
