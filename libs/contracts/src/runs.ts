export type Trigger = 'cron' | 'manual';
export type FailureClass = 'model' | 'tool' | 'state' | 'unknown';
export type EndStatus = 'succeeded' | 'failed' | 'timed_out' | 'cancelled' | 'lost';
export type RunStatus = 'queued' | 'running' | 'skipped' | 'refused' | EndStatus;

/** Commands and built-ins queue apart, so that long commands never hold up a built-in. */
export type Lane = 'command' | 'builtin';

/** What an attempt has reported so far. */
export interface Progress {
  produced: number;
  /** Input and output tokens together. */
  tokens: number;
  cost_usd: number;
  summary: string | null;
}

/** How one attempt ended. */
export interface AttemptResult extends Progress {
  status: EndStatus;
  exit_code: number | null;
  failure_class: FailureClass | null;
  error: string | null;
}

export interface Heartbeat {
  at: string;
  note: string;
}

/** A piece of work that a job could not do and handed over. */
export interface DeadItem {
  item: unknown;
  reason: string;
}

export const NO_PROGRESS: Progress = { produced: 0, tokens: 0, cost_usd: 0, summary: null };
