import { readFile, stat } from 'node:fs/promises';
import {
  BUILTIN_LIMITS,
  LIMITS,
  messageOf,
  nestsDeeperThan,
  type Item,
  type KeyedItem,
  type Layout,
} from '#libs/contracts';
import { Failure } from '../failure';
import { quoted } from '../words';
import { readCsv } from './csv';
import { isItem, valueAt, type Wanted } from './fields';
import { tooLarge, tooMany, type Table } from './table';

export * from './fields';
export * from './table';

export interface Content {
  bytes: Uint8Array;
  /** What its name or content type says that it is. */
  format?: Layout['format'];
}

/** A file or an answer; a run's input; or pages of keyed items, as JSON. All pass cheaply to a thread. */
export type Data = Content | { value: unknown } | { pages: string[] };

const USUAL_LISTS = ['items', 'data', 'results', 'records', 'value'];

export function formatOf(nameOrType: string): Layout['format'] {
  if (/\.(csv|tsv)$|^\w+\/(csv|tab-separated-values)\b/i.test(nameOrType)) return 'csv';
  return /\.(jsonl|ndjson)$|^application\/(x-)?(ndjson|jsonl)\b/i.test(nameOrType) ? 'jsonl' : undefined;
}

export async function readSourceFile(path: string, signal: AbortSignal): Promise<Content> {
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Failure(`${path} is not a file. Name one in "file".`);
    if (found.size > BUILTIN_LIMITS.sourceBytes) throw tooLarge(path);
    return { bytes: await readFile(path, { signal }), format: formatOf(path) };
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(`The file cannot be read (${messageOf(error)}). It must be on the executor's machine.`);
  }
}

export function readTable(data: Data, layout: Layout = {}, wanted: Wanted[] = []): Table {
  const table = parse(data, layout, wanted);
  if (table.items.length > BUILTIN_LIMITS.sourceItems) throw tooMany();
  return table;
}

function parse(data: Data, layout: Layout, wanted: Wanted[]): Table {
  if ('value' in data)
    return typeof data.value === 'string' ? fromText(data.value, layout, wanted) : fromJson(data.value, layout.items);
  if ('bytes' in data) return fromText(decode(data.bytes, layout.encoding), { format: data.format, ...layout }, wanted);
  const keyed = data.pages.flatMap((page) => JSON.parse(page) as KeyedItem[]);
  return { items: keyed.map(({ item }) => item), nameOf: (index) => keyed[index]?.key ?? '', isKeyed: true, notes: [] };
}

function decode(bytes: Uint8Array, encoding = 'utf-8'): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(
      `The data is not ${encoding} text. Save it as UTF-8, or set "encoding", such as windows-1252 or utf-16le.`,
    );
  }
}

function fromText(text: string, { format, delimiter, items }: Layout, wanted: Wanted[]): Table {
  if (format === 'csv') return readCsv(text, wanted, delimiter);
  if (format !== 'jsonl') return fromJson(parseJson(text, 'The data'), items);
  const lines = text.split('\n');
  return fromJson(lines.flatMap((line, index) => (line.trim() === '' ? [] : [parseJson(line, `Line ${index + 1}`)])));
}

function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Failure(
      `${what} is not JSON (${messageOf(error)}). If it is CSV or JSON Lines, set "format" to csv or jsonl.`,
    );
  }
}

function fromJson(document: unknown, path?: string): Table {
  if (nestsDeeperThan(document, LIMITS.nesting))
    throw new Failure(`The data nests more than ${LIMITS.nesting} levels deep. Flatten it.`);
  const list = path === undefined ? listIn(document) : valueAt(document, path);
  if (!Array.isArray(list)) {
    const keys = isItem(document) ? ` Its keys are ${Object.keys(document).slice(0, 30).map(quoted).join(', ')}.` : '';
    const where = path === undefined ? 'no one list of items' : `no list at ${quoted(path)}`;
    throw new Failure(`The data has ${where}. Give the list's dotted path as "items".${keys}`);
  }
  const items = list.map((value: unknown): Item => (isItem(value) ? value : { value }));
  return { items, document, nameOf: (index) => `item ${index + 1}`, notes: [] };
}

function listIn(document: unknown): unknown {
  if (!isItem(document)) return document;
  // An answer such as {"errors": []} must not pass for an empty page.
  const lists = Object.keys(document).filter(
    (key) => Array.isArray(document[key]) && !/^(errors?|warnings?)$/.test(key),
  );
  const likely = lists.length === 1 ? lists : lists.filter((key) => USUAL_LISTS.includes(key));
  return likely.length === 1 ? document[likely[0] as string] : undefined;
}
