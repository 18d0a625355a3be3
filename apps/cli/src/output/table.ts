import { type Colour, paint } from './streams';
import { oneLine } from './text';

/** Each heading, with what an item shows under it. */
export type Columns<Item> = Record<string, (item: Item) => string | number | null | undefined>;

const COLOURS = new Map<string, Colour>([
  ['succeeded', 'green'],
  ['resolved', 'green'],
  ['paused', 'yellow'],
  ['acknowledged', 'yellow'],
  ['failed', 'red'],
  ['timed_out', 'red'],
  ['lost', 'red'],
  ['refused', 'red'],
  ['open', 'red'],
  ['killed', 'red'],
  ['frozen', 'red'],
  ['parked', 'red'],
  ['passed', 'green'],
]);

/** On a terminal, aligned and cut to its width. Elsewhere, whole and separated by tabs. */
export function printTable<Item>(items: Item[], columns: Columns<Item>): void {
  const rows = [Object.keys(columns), ...items.map((item) => plainRow(item, columns))];
  const lines = process.stdout.isTTY ? aligned(rows) : rows.map((row) => row.join('\t'));
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function plainRow<Item>(item: Item, columns: Columns<Item>): string[] {
  return Object.values(columns).map((cell) => oneLine(String(cell(item) ?? '-')));
}

const GAP = '  ';
const NARROWEST_LAST_COLUMN = 24;

/** Only the last column holds free text, so it alone is cut. */
function aligned(rows: string[][]): string[] {
  const widths = rows[0]!.slice(0, -1).map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]!.length), 0));
  const taken = widths.reduce((sum, width) => sum + width + GAP.length, 0);
  const room = Math.max((process.stdout.columns || Infinity) - taken, NARROWEST_LAST_COLUMN);

  return rows.map((row, index) =>
    row
      .map((cell, at) => {
        const fitted = at < widths.length ? cell.padEnd(widths[at]!) : shortened(cell, room);
        return paint(fitted, index === 0 ? 'bold' : COLOURS.get(cell));
      })
      .join(GAP),
  );
}

function shortened(cell: string, width: number): string {
  return cell.length <= width ? cell : `${cell.slice(0, width - 1).toWellFormed()}…`;
}
