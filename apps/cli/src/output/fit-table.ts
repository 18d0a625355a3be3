import stringWidth from 'string-width';
import { type Colour, paint } from './streams';

const GAP = '  ';
const NARROWEST_TEXT = 24;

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
  ['healthy', 'green'],
  ['degraded', 'yellow'],
  ['held', 'yellow'],
  ['failing', 'red'],
  ['silent', 'red'],
]);

/** Making one takes several milliseconds. */
let letters: Intl.Segmenter | undefined;

interface Column {
  heading: string;
  cells: string[];
  width: number;
}

/**
 * Lays out rows, the first of which has the headings, in lines of at most `width`. It cuts the last column, then leaves
 * out spare ones, and then moves columns to a second line of each row. An id is never cut, since people paste it.
 */
export function fitTable(rows: string[][], width: number, spare: string[]): string[] {
  const all = rows[0]!.map((heading, at): Column => {
    const cells = rows.map((row) => row[at]!);
    return { heading, cells, width: cells.reduce((most, cell) => Math.max(most, widthOf(cell)), 0) };
  });
  const text = all.at(-1)!;
  const leastWidth = (column: Column): number =>
    column === text ? Math.min(text.width, NARROWEST_TEXT) : column.width;
  const fits = (columns: Column[]): boolean =>
    columns.reduce((sum, column) => sum + GAP.length + leastWidth(column), -GAP.length) <= width;

  let top = [all[0]!];
  let beneath = all.slice(1);
  for (let split = all.length; split > 1; split--) {
    const choices = [...spare.keys(), spare.length].map((count) =>
      all.slice(0, split).filter(({ heading }) => !spare.slice(0, count).includes(heading)),
    );
    const fitting = choices.find(fits);
    if (!fitting) continue;
    [top, beneath] = [fitting, all.slice(split)];
    break;
  }
  return rows.flatMap((_, row) => [topLine(top, row, width), ...(row > 0 ? lineBeneath(beneath, row, width) : [])]);
}

function topLine(columns: Column[], row: number, width: number): string {
  const taken = columns.slice(0, -1).reduce((sum, column) => sum + column.width + GAP.length, 0);
  const cells = columns.map((column, at) => {
    const cell = column.cells[row]!;
    const colour = row === 0 ? 'bold' : COLOURS.get(cell);
    if (at < columns.length - 1) return paint(cell, colour) + ' '.repeat(column.width - widthOf(cell));
    return paint(at === 0 ? cell : shortened(cell, width - taken), colour);
  });
  return cells.join(GAP);
}

function lineBeneath(columns: Column[], row: number, width: number): string[] {
  const parts = columns
    .filter(({ cells }) => cells[row] !== '-')
    .map(({ heading, cells }) => `${GAP}${heading.toLowerCase()}: ${cells[row]}`);
  return parts.length > 0 ? [shortened(parts.join(''), width)] : [];
}

function shortened(text: string, width: number): string {
  if (isAscii(text)) return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
  if (widthOf(text) <= width) return text;
  let [kept, room] = ['', width - 1];
  for (const { segment } of (letters ??= new Intl.Segmenter()).segment(text)) {
    if ((room -= widthOf(segment)) < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** A list may have a million cells, and nearly all are ASCII. */
function widthOf(text: string): number {
  return isAscii(text) ? text.length : stringWidth(text);
}

function isAscii(text: string): boolean {
  return /^[\x20-\x7e]*$/.test(text);
}
