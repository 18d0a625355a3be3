import type { OfRun } from './events';
import type { Provider } from './skills';

/** The meter. */
export const METER_LIMITS = {
  /** A request. Past it: 413. */
  requestBytes: 64 * 1024 * 1024,
  /** A plain reply, or one event of a stream. Past it: it is passed on unread, and costs its reservation. */
  replyBytes: 256 * 1024 * 1024,
  /** A model's name. */
  modelChars: 256,
  /** Open reservations of one attempt. Past it: further calls wait. */
  openReservations: 256,
  /** Calls of one attempt, with those that wait. Past it: 429. */
  callsAtOnce: 2000,
} as const;

/** The variables that each provider's SDK reads. */
export const PROVIDER_VARIABLES: Record<Provider, { key: string; baseUrl: string }> = {
  anthropic: { key: 'ANTHROPIC_API_KEY', baseUrl: 'ANTHROPIC_BASE_URL' },
  openai: { key: 'OPENAI_API_KEY', baseUrl: 'OPENAI_BASE_URL' },
};

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
}

export type BudgetScope = 'run' | 'day' | 'installation_day' | 'installation_month';

interface Threshold {
  scope: BudgetScope;
  spent_usd: number;
  limit_usd: number;
}

/** The days that a call counts against: the runner's, in its time zone, and the installation's. */
export interface BudgetDays {
  day: string;
  utc_day: string;
}

/** `input` leaves out what was read from a cache or written to one. */
export interface CallTokens {
  input: number;
  cache_read: number;
  cache_write: number;
  output: number;
}

/** `estimated`: its usage never arrived, so it costs its reservation. `unused`: nothing was sent. */
export type CallOutcome = 'billed' | 'rejected' | 'estimated' | 'unused';

interface OfCall extends OfRun, BudgetDays {
  attempt: number;
  /** The reservation's number within its attempt. */
  call: number;
  reserved_usd: number;
}

export interface BudgetEvents {
  /** 80% of a budget is gone. Once for each period. */
  'budget.warned': OfRun & Threshold;
  /** A budget is spent. Its subject is the runner whose run reached it, even for the installation's. */
  'budget.spent': OfRun & Threshold;
  /** A model call's worst case is reserved, before the call is sent. */
  'budget.reserved': OfCall & {
    /** `<provider>/<model>`. Absent for a reservation that is made ahead of its call. */
    model?: string;
    /** The output limit that the call is sent with, if its own did not fit. */
    lowered_to?: number;
  };
  /** What a reservation came to. There is one for each. */
  'budget.settled': OfCall & { outcome: CallOutcome; cost_usd: number; model?: string; tokens?: CallTokens };
  /** A call did not fit. The budget counts as spent until its period ends or its limit is raised. */
  'budget.refused': OfRun & Threshold & BudgetDays & { attempt: number; reason: string };
  /** A model has no known price, or a metered command made no call. Each is said once a day for a runner. */
  'meter.warned': OfRun & { warning: string };
}

export interface PeriodSpend {
  /** As 2027-06-01, or 2027-06. */
  period: string;
  spent_usd: number;
  /** Held for calls that are under way. */
  reserved_usd: number;
  limit_usd: number | null;
  /** It was reached, or it refused a call. New runs are refused. */
  exhausted: boolean;
}

export interface RunnerSpend {
  runner: string;
  /** Which its days and months follow. */
  timezone: string;
  per_run_usd: number | null;
  today: PeriodSpend;
  month: PeriodSpend;
}

/** The installation's spend, in UTC, and that of each runner that has spent this month or has a budget. */
export interface SpendReport {
  today: PeriodSpend;
  month: PeriodSpend;
  /** Today's dearest first. */
  runners: RunnerSpend[];
}
