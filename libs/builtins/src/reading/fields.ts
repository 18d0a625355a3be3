import type { Item } from '#libs/contracts';
import { Failure } from '../failure';
import { quoted, wordsOf } from '../words';

/** A field that is needed: the setting that names it, and the names that it may have, the likeliest first. */
export interface Wanted {
  setting: string;
  names: string[];
}

export function isItem(value: unknown): value is Item {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** "Invoice Date", "invoice_date" and "invoiceDate" name one field. */
export function folded(name: string): string {
  return wordsOf(name).join('') || name.trim();
}

/** The value of a field, or at a dotted path. */
export function valueAt(value: unknown, path: string): unknown {
  if (isItem(value) && Object.hasOwn(value, path)) return value[path];
  const step = (outer: unknown, key: string): unknown =>
    typeof outer === 'object' && outer !== null && Object.hasOwn(outer, key) ? (outer as Item)[key] : undefined;
  return path.split('.').reduce(step, value);
}

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value.trim() : JSON.stringify(value);
}

/** The name under which some of the items have one of these fields. */
export function findField(items: Item[], names: string[]): string | undefined {
  const present = fieldsOf(items);
  const byFolded = new Map(present.map((field) => [folded(field), field]));
  for (const name of names) {
    if (present.includes(name)) return name;
    if (name.includes('.') && items.some((item) => valueAt(item, name) !== undefined)) return name;
    if (byFolded.has(folded(name))) return byFolded.get(folded(name));
  }
  return undefined;
}

export function needField(items: Item[], wanted: Wanted): string {
  const field = items.length === 0 ? wanted.names[0] : findField(items, wanted.names);
  if (field === undefined) throw missing(wanted, fieldsOf(items));
  return field;
}

export function missing({ setting, names }: Wanted, present: string[]): Failure {
  const shown = present.slice(0, 30).map(quoted).join(', ');
  return new Failure(
    `There is no field ${quoted(names[0] ?? '')}, only ${shown || 'none'}. Name the right one in "${setting}".`,
  );
}

function fieldsOf(items: Item[]): string[] {
  const fields = new Set<string>();
  for (const item of items) for (const field in item) fields.add(field);
  return [...fields];
}
