// How a monitor has done over time, for the API and the status page.

export type UptimePeriod = '24h' | '30d' | '90d';

/** How a stretch of time was spent. */
export interface UptimeShare {
  /** Time up over time up or down, from 0 to 1. Null when there was neither. */
  ratio: number | null;
  up_seconds: number;
  down_seconds: number;
  /** Something failed, but no outage was confirmed. It counts as neither up nor down. */
  degraded_seconds: number;
  /** There was no evidence. It counts as neither up nor down. */
  unknown_seconds: number;
}

export interface UptimeSummary {
  name: string;
  '24h': UptimeShare;
  '30d': UptimeShare;
  '90d': UptimeShare;
}

export interface UptimeDay extends UptimeShare {
  /** In UTC, as in 2027-03-01. */
  day: string;
}

export interface Uptime extends UptimeSummary {
  /** The last 90, oldest first. */
  days: UptimeDay[];
  /** The latest, newest first. */
  incidents: { started_at: string; ended_at: string | null }[];
}

export interface UptimeQuery {
  /**
   * Up to 200 monitors' names, with commas between them.
   * @pattern ^[A-Za-z0-9_-]{1,63}(,[A-Za-z0-9_-]{1,63}){0,199}$
   */
  monitors: string;
}

export interface UptimeList {
  items: UptimeSummary[];
}

export interface LatencyQuery {
  /** @default "24h" */
  period?: UptimePeriod;
}

export interface LatencyPoint {
  /** The start of its step. */
  at: string;
  passed: number;
  failed: number;
  /** Of the attempts that passed, on every network. Null when none did. */
  mean_ms: number | null;
  max_ms: number | null;
}

export interface Latency {
  period: UptimePeriod;
  step_seconds: number;
  /** Oldest first. A step with no attempt is left out. */
  points: LatencyPoint[];
}

export interface BadgeQuery {
  /** Show the uptime over this period, in place of the state. */
  uptime?: UptimePeriod;
}

/** The status page. */
export const STATUS_PAGE_LIMITS = {
  /** Public monitors and runners on the page, and badges. Past it: those in trouble come first. */
  entries: 1000,
  /** Entries with a strip of days. Past it: the rest have none. */
  strips: 100,
  /** Incidents that are kept for one entry. Past it: the oldest go. */
  incidentsKept: 20,
  /** Incidents on the page. Past it: the oldest are left out. */
  incidentsShown: 30,
} as const;
