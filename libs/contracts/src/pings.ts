import type { OfRun } from './events';

export interface PingEvents {
  /** A run of an external job began. It has no executor and no lease, and ends with `runner.completed`. */
  'run.observed': OfRun & {
    revision: number;
    trigger: 'ping';
    slot: string | null;
    /** A hash of the `rid` of its start. */
    rid?: string;
    /** No ping came: its failure follows in the same commit. */
    missed?: true;
  };
  /** Midwatch itself was down. Once for each such stretch. */
  'downtime.noticed': { from: string; until: string };
  /** Something that the owner should know and need not wake for, such as a likely wrong time zone. */
  'ping.puzzled': { runner: string; hint: string };
}

/** Pings. */
export const PING_LIMITS = {
  /** A body. Past it: it is cut. */
  bodyBytes: 100_000,
  /** Pings of one job in a minute, at one ingest replica. Past it: 429. */
  perMinute: 600,
  /** Runs of one job that have started and not finished. Past it: an older one is cancelled. */
  openRuns: 100,
  /** Runners that `?create=1` made, and that no runbook has taken over. Past it: 429. */
  createdRunners: 100,
} as const;
