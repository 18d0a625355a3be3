import { createHash } from 'node:crypto';
import { BUILTIN_LIMITS, storable, type Item } from '#libs/contracts';
import { Failure } from '../failure';
import { needField, readTable, textOf, valueAt, type Content } from '../reading';
import { quoted } from '../words';
import type { SyncSettings } from './keys';

/** One batch is one event, which must leave room for masks and for the broker's envelope. */
const BATCH = { items: 500, bytes: 400 * 1024 };

export interface Batch {
  /** Its keyed items. As text, they pass between threads at no cost to the event loop. */
  json: string;
  count: number;
}

export interface ParsedPage {
  batches: Batch[];
  count: number;
  /** A hash of the items. */
  digest: string;
  next: unknown;
  hasMore: unknown;
  total: unknown;
  notes: string[];
}

/** Checks a whole page or file before any of it is written. */
export function parsePage(content: Content, settings: SyncSettings): ParsedPage {
  const wanted = settings.key.map((name) => ({ setting: 'key', names: [name] }));
  const { items, nameOf, document, notes } = readTable(content, settings, wanted);
  const fields = wanted.map((one) => needField(items, one));
  const seen = new Map<string, number>();
  const hash = createHash('sha256');
  const groups: string[][] = [];
  let room = 0;
  items.forEach((item, index) => {
    const key = keyOf(item, fields, nameOf(index));
    const earlier = seen.get(key);
    if (earlier !== undefined)
      throw new Failure(
        `Duplicate rows: ${nameOf(earlier)} and ${nameOf(index)} both have the key ${quoted(key)}. Remove one, or add a field to "key".`,
        'state',
      );
    seen.set(key, index);
    const json = JSON.stringify({ key, item });
    const bytes = Buffer.byteLength(json);
    if (bytes > BUILTIN_LIMITS.itemBytes)
      throw new Failure(
        `In the source, ${nameOf(index)} is larger than ${BUILTIN_LIMITS.itemBytes / 1024} KiB. Ask for fewer fields.`,
      );
    if (bytes > room || groups.at(-1)?.length === BATCH.items) {
      groups.push([]);
      room = BATCH.bytes;
    }
    groups.at(-1)?.push(json);
    room -= bytes;
    hash.update(json);
  });

  const { paging } = settings;
  const at = (path?: string): unknown => (path === undefined ? undefined : valueAt(document, path));
  return {
    batches: groups.map((group) => ({ json: `[${group.join()}]`, count: group.length })),
    count: items.length,
    digest: hash.digest('hex').slice(0, 24),
    next: at(paging?.next ?? (paging?.type === 'cursor' ? 'next_cursor' : undefined)),
    hasMore: at(paging?.has_more),
    total: at(paging?.total),
    notes,
  };
}

function keyOf(item: Item, fields: string[], name: string): string {
  const values = fields.map((field) => valueAt(item, field));
  const parts = values.map((value) => storable(textOf(value)));
  const refuse = (why: string): Failure => new Failure(`The key (${fields.join(', ')}) of ${name} ${why}`);
  if (!parts.some(Boolean)) throw refuse('is empty. Fill it in, or name other fields in "key".');
  if (values.some((value) => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER))
    throw refuse('is too large a number to be read exactly. Name a field that has it as text in "key".');
  const key = parts.length === 1 && !/\p{Cc}/u.test(parts.join()) ? parts.join() : JSON.stringify(parts);
  if (key.length > BUILTIN_LIMITS.keyChars)
    throw refuse(`is longer than ${BUILTIN_LIMITS.keyChars} characters. Name other fields in "key".`);
  return key;
}
