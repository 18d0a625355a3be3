import type { Price } from './budgets';
import type { Channel } from './channels';

export type Weekday = 'mon' | 'tue' | 'wed' | 'thu' | 'fri' | 'sat' | 'sun';

/** A daily stretch of local time, as "22:00" to "07:00". It may pass midnight. */
export interface Hours {
  from: string;
  to: string;
  timezone: string;
}

export interface MaintenanceWindow extends Hours {
  /** The days on which it starts. Default: every day. */
  days?: Weekday[];
  /** Default: all of them. */
  runners?: string[];
}

export interface Rotation {
  /** The channels of the people in it. */
  members: string[];
  every: number;
  /** A local time, as 2027-01-04T09:00, like the times of the overrides. */
  start: string;
  timezone: string;
  escalate_after?: number;
  overrides?: { member: string; from: string; to: string }[];
}

export interface DeadLetterRules {
  drain_every: number;
  max_depth: number;
  max_age: number;
}

export const DEFAULT_DEAD_LETTER_RULES: DeadLetterRules = { drain_every: 300, max_depth: 100, max_age: 86_400 };

export interface Settings {
  owner_email?: string;
  public_url?: string;
  /** The canary that monitors on one network get. Empty: none. */
  external_check_url?: string;
  channels?: Record<string, Channel>;
  /** The channel or rotation that gets the pages with no route of their own. Default: `owner_email`. */
  page_channel?: string;
  /** The channel or rotation that gets the weekly review and the all-healthy digest. Default: `owner_email`. */
  digest_channel?: string;
  budget?: { per_day_usd?: number; per_month_usd?: number };
  quiet_hours?: Hours;
  maintenance?: MaintenanceWindow[];
  dead_letters?: DeadLetterRules;
  /** Seconds. Older attempts, output and transcripts are deleted. Default: they are kept. */
  retention?: number;
  /** How many seconds a stopping executor lets its runs go on. */
  drain_timeout?: number;
  rotations?: Record<string, Rotation>;
  roles?: Record<string, { model: string; base_url?: string }>;
  /** By `<provider>/<model>`. */
  prices?: Record<string, Price>;
}
