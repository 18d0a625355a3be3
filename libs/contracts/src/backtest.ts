import type { ApplyDocument } from './api';
import type { IncidentClass } from './incidents';

/** Backtests. */
export const BACKTEST_LIMITS = {
  /** Added, dropped and moved pages together. */
  differences: 10_000,
  /** Backtests under way at one gateway. Past it: 429. */
  atOnce: 2,
  /** How far back one looks. */
  seconds: 315_360_000,
} as const;

export interface BacktestRequest {
  /** @maxItems 5000 */
  documents: ApplyDocument[];
  /**
   * How far back it goes. Default: 30 days.
   * @minimum 1
   * @maximum 315360000
   */
  seconds?: number;
}

/** The first page of an incident. */
export interface BacktestPage {
  subject: string;
  class: IncidentClass;
  at: string;
}

/** An edit whose effect the recorded history cannot show. The backtest runs as if it had not been made. */
export interface Unjudged {
  /** A runner's or a monitor's name, or `midwatch` for the settings. */
  subject: string;
  /** As `alerts.page`. Null: the whole definition. */
  key: string | null;
  reason: string;
}

export interface BacktestResult {
  added: BacktestPage[];
  dropped: BacktestPage[];
  /** `at` is the time with the edits, and `was_at` the time without. */
  moved: (BacktestPage & { was_at: string })[];
  unjudged: Unjudged[];
  /** Later than was asked for, if retention has deleted older attempts. */
  since: string;
  until: string;
  /** In the whole installation: the pages that the log records, and those simulated without and with the edits. */
  pages: { recorded: number; before: number; after: number };
}

export type BacktestMessage =
  | { kind: 'progress'; position: number; head: number }
  | { kind: 'done'; result: BacktestResult }
  | { kind: 'failed'; detail: string };
