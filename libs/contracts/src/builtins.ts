import type { KeptTarget } from './outputs';

/** Registers each built-in, with its label. Its keys and its code are in the folder of its name in libs/builtins. */
export const BUILTIN_LABELS = {
  noop: 'Do nothing',
  http: 'Call a URL',
  sync: 'Sync an API or CSV',
  dedupe: 'Find near-duplicates',
  rollup: 'Roll up scores',
  recurring_charges: 'Find recurring charges',
};

export type Builtin = keyof typeof BUILTIN_LABELS;
export const BUILTINS = Object.keys(BUILTIN_LABELS) as Builtin[];

/** A runbook's `with`. */
export type BuiltinSettings = Record<string, unknown>;

/** Where the items are in a file or an answer. */
export interface Layout {
  format?: 'json' | 'jsonl' | 'csv';
  /** The dotted path of the list in a JSON document. */
  items?: string;
  delimiter?: string;
  encoding?: string;
}

/** At most one of `collection`, `outputs` and `file` is set. With none, the items are the run's input. */
export interface Source extends Layout {
  collection?: string;
  outputs?: KeptTarget;
  file?: string;
}

export type Decimal = 'point' | 'comma';
export type DateOrder = 'dmy' | 'mdy';

const MIB = 1024 * 1024;

/** Built-ins. */
export const BUILTIN_LIMITS = {
  /** A request's body. */
  requestBodyChars: 100_000,
  /** A request's headers. */
  headers: 50,
  /** Fields that one setting names. */
  fields: 50,
  /** The answer that `http` prints. Past it: it is cut. */
  shownChars: 4000,
  /** A file, a page of an API, or all that is read from a collection. */
  sourceBytes: 128 * MIB,
  /** Items in one of those. */
  sourceItems: 1_000_000,
  /** Columns in one of those. */
  columns: 1000,
  /** Pages in one run of `sync`. */
  pages: 100_000,
  /** A synced item. */
  itemBytes: 256 * 1024,
  /** A synced item's key. */
  keyChars: 500,
  /** A cursor. */
  cursorChars: 4000,
  /** An item's text that `dedupe` compares. Past it: the rest is not compared. */
  comparedChars: 10_000,
  /** Built-ins of one executor that parse or compute at once. Past it: they wait, within their time limit. */
  heavyAtOnce: 2,
  /** Syncs of one executor that hold a page at once. Past it: they wait, within their time limit. */
  syncsAtOnce: 16,
} as const;
