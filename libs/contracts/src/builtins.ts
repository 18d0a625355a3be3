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

export const BUILTIN_LIMITS = {
  requestBodyChars: 100_000,
  headers: 50,
  fields: 50,
  /** Of the answer that `http` prints. */
  shownChars: 4000,
  /** Of a file, a page of an API, or all that is read from a collection. */
  sourceBytes: 128 * MIB,
  sourceItems: 1_000_000,
  columns: 1000,
  pages: 100_000,
  itemBytes: 256 * 1024,
  keyChars: 500,
  cursorChars: 4000,
  /** Of an item's text that `dedupe` compares. */
  comparedChars: 10_000,
  /** How many built-ins of one executor parse or compute at once. */
  heavyAtOnce: 2,
  /** How many syncs of one executor hold a page at once. */
  syncsAtOnce: 16,
} as const;
