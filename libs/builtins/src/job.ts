import type { SyncedPage } from '#libs/collections';
import type { KeyedItem, Progress, Source } from '#libs/contracts';

export interface Committed {
  /** The cursor as it now stands in the log. */
  cursor: string | null;
  added: number;
  changed: number;
}

/** What a built-in may use of Midwatch's own data. */
export interface Store {
  cursor(source: string): Promise<string | null>;
  /** In a dry run it only says what would be written. */
  commit(page: SyncedPage): Promise<Committed>;
  /** The items of a collection, or the applied outputs of a target. */
  pages(source: Source): AsyncIterable<KeyedItem[]>;
}

/** One attempt of a built-in. */
export interface Job<Settings> {
  settings: Settings;
  runId: string;
  input: unknown;
  dryRun: boolean;
  signal: AbortSignal;
  store: Store;
  /** Fills in each `${NAME}`. */
  expand: (text: string) => string;
  /** Hides secrets. */
  mask: (text: string) => string;
  print(text: string): void;
  beat(note: string, totals?: Partial<Progress>): void;
}

export interface Finding {
  /** The same finding has the same key in every run. */
  key: string;
  title: string;
  body: string;
}

export interface Outcome {
  summary: string;
  produced: number;
  /** The most important first. */
  findings?: Finding[];
  /** What was read in a way that its owner should know of. */
  notes?: string[];
}
