// Small answers for a view that would otherwise have to read a whole list.
import type { Run, Runner } from './api';
import type { CheckResult } from './checks';
import type { Monitor } from './api/monitors';

/** Each list has the first few. */
export interface Overview {
  runners: number;
  monitors: number;
  /** Killed, frozen, or last seen failing. */
  troubled_runners: Pick<Runner, 'name' | 'state' | 'last_run'>[];
  /** Failing, degraded or unknown, and not paused. */
  troubled_monitors: Pick<Monitor, 'name' | 'state' | 'reason'>[];
  /** Soonest first. */
  coming: { runner: string; at: string }[];
}

export interface Warnings {
  warnings: string[];
}

export interface RecentQuery {
  /**
   * Up to 50 runners' names, with commas between them.
   * @pattern ^[a-z0-9_-]{1,63}(,[a-z0-9_-]{1,63}){0,49}$
   */
  runners: string;
}

/** The last 20 runs of each runner, newest first. */
export interface RecentRuns {
  items: Pick<Run, 'run_id' | 'runner' | 'status' | 'queued_at'>[];
}

export interface RunInput {
  /** What its trigger gave it. Null: nothing. */
  input: unknown;
}

/** What was last found of a runner. Asking runs no check. */
export interface RunnerHealth {
  /** Why it is killed. */
  killed: string | null;
  /** The symptom that froze it. */
  frozen: string | null;
  failures: CheckResult[];
  silenced_until: string | null;
}
