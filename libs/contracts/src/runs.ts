export type Trigger = 'cron' | 'manual' | 'event' | 'chain' | 'dead_letter' | 'ping';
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
  /** Only if it was metered: the part of the cost that stands for calls whose usage never arrived. */
  estimated_usd?: number;
  summary: string | null;
}

/** What an attempt's lease holds of it, which is all that is left if its executor dies. */
export interface LeasedProgress extends Progress {
  heartbeat?: Heartbeat | null;
  /** The symptom of a state error that it reported. */
  damage?: string;
}

/** How one attempt ended. */
export interface AttemptResult extends Progress {
  status: EndStatus;
  exit_code: number | null;
  failure_class: FailureClass | null;
  error: string | null;
  /** As its `error` line gave them. */
  http_status?: number;
  credential?: string;
  /** Of a skill: the tools that it called. */
  tools_used?: string[];
  /** How many outputs it staged, if any. */
  staged?: number;
}

export type Rating = 'up' | 'down';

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

/** The preconditions that can refuse a run, each with the exit code of `midwatch run --wait`. */
export const REFUSAL_CODES = {
  kill_switch: 10,
  credential: 11,
  input_schema: 12,
  input_stale: 13,
  budget: 14,
  frozen: 15,
  not_ready: 16,
  too_deep: 17,
  manual_only: 18,
} as const;
export type Precondition = keyof typeof REFUSAL_CODES;

/** What a readiness check looks at. */
export type DependencyKind = 'model' | 'state_store' | 'tool';

/** Why a run may not start. */
export interface Unmet {
  precondition: Precondition;
  reason: string;
  /** With `not_ready`. A kill switch that cannot be read counts as a tool. */
  dependency?: DependencyKind;
  credential?: string;
}
