import type { BudgetScope } from './budgets';
import type { ByPerson } from './events';

const MIB = 1024 * 1024;

/** Archives. */
export const ARCHIVE_LIMITS = {
  /** A line. */
  lineBytes: 8 * MIB,
  /** The whole file, once it is inflated. */
  bytes: 256 * 1024 * MIB,
  /** Times its own size that a file inflates to, beyond the next limit. `export` always keeps to it. */
  inflation: 200,
  /** What any file may inflate to, however small it is. */
  freeBytes: 32 * MIB,
  /** A stop in an upload or a download, which may otherwise take any time. */
  silenceSeconds: 120,
} as const;

/** What an erased event counted against the installation's budget. */
export interface KeptSpend {
  /** The type that the event had. */
  of: string;
  utc_day?: string;
  cost_usd?: number;
  reserved_usd?: number;
  scope?: BudgetScope;
  limit_usd?: number;
}

export interface ArchiveEvents {
  /** An export began. */
  'archive.exported': ByPerson;
  /** The `events` before it came from the archive with this checksum. */
  'archive.imported': ByPerson & { sha256: string; exported_at: string; events: number };
  /** A tombstone, which keeps the position and the time of an event that is gone. */
  'event.erased': { spend?: KeptSpend };
  /** `erased` events became tombstones, and `rewritten` ones lost the name. */
  'erasure.recorded': ByPerson & { name: string; erased: number; rewritten: number };
}

export interface Imported {
  sha256: string;
  /** This archive had been imported already, so nothing changed. */
  repeated: boolean;
  /** How many of each the archive holds. */
  events: number;
  runners: number;
  monitors: number;
  runs: number;
}

export interface ErasureRequest {
  /**
   * A runner's or a monitor's.
   * @pattern ^[a-z0-9_-]{1,63}$
   */
  name: string;
}

export interface Erased {
  name: string;
  /** How many events became tombstones, and how many others lost the name. */
  erased: number;
  rewritten: number;
  /** How many events still have the word, where it is part of something else, such as another runner's command. */
  mentions: number;
  /** The positions of the first ten of those. */
  mentioned_at: number[];
  /** False if no relay has made the broker's streams again yet. The next one that runs does. */
  streams_cleared: boolean;
}

/** How far one step of a long operation has come. */
export interface StepProgress {
  kind: 'progress';
  step: string;
  done: number;
  total: number;
}

/** What a long operation sends to a client that accepts `text/event-stream`. */
export type OperationMessage<Result> =
  StepProgress | { kind: 'done'; result: Result } | { kind: 'failed'; detail: string };
