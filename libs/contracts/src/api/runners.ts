import type { RunnerDefinition } from '../definitions';
import type { Page } from './pages';
import type { Run } from './runs';

export interface Runner {
  id: string;
  name: string;
  title: string | null;
  /** The first of `killed`, `frozen` and `paused` that applies. */
  state: 'active' | 'paused' | 'killed' | 'frozen';
  revision: number;
  /** The file that it came from. */
  file: string | null;
  schedule: string | null;
  timezone: string;
  next_slot: string | null;
  /** Null for a runner that Midwatch starts itself, and for a token that may only read. */
  ping_url: string | null;
  /** The same by name, wherever `ping_url` is given. */
  ping_slug_url?: string;
  last_run: Run | null;
  definition: RunnerDefinition;
}

export type RunnerPage = Page<Runner>;

export interface KillRequest {
  /** @maxLength 1000 */
  reason?: string;
}

export interface ScheduleQuery {
  /**
   * Whatever a runbook's `schedule` may be.
   * @maxLength 1000
   */
  cron: string;
  /**
   * Default: UTC.
   * @maxLength 64
   */
  timezone?: string;
  /**
   * Default: 5.
   * @asType integer
   * @minimum 1
   * @maximum 100
   */
  count?: number;
}

export interface ComingSlots {
  slots: string[];
}
