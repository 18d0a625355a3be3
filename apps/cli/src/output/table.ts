import { oneLine } from './text';

/** Each heading, with what an item shows under it. Only the last column may hold free text. */
export type Columns<Item> = Record<string, (item: Item) => string | number | null | undefined>;

/**
 * In a pipe, whole and separated by tabs. On a terminal, aligned and fitted to its width, for which the `spare`
 * columns may be left out, the first of them first.
 */
export async function printTable<Item>(items: Item[], columns: Columns<Item>, spare: string[] = []): Promise<void> {
  const rows = [Object.keys(columns), ...items.map((item) => plainRow(item, columns))];
  const lines = process.stdout.isTTY
    ? (await import('./fit-table')).fitTable(rows, process.stdout.columns || Infinity, spare)
    : rows.map((row) => row.join('\t'));
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function plainRow<Item>(item: Item, columns: Columns<Item>): string[] {
  return Object.values(columns).map((cell) => oneLine(String(cell(item) ?? '-')));
}
