import type { OfRun } from './events';

export interface PingEvents {
  /** A run of an external job began. It has no executor and no lease, and ends with `runner.completed`. */
  'run.observed': OfRun & { revision: number; trigger: 'ping'; slot: string | null };
  /** Midwatch itself was down. Once for each such stretch. */
  'downtime.noticed': { from: string; until: string };
  /** Something that the owner should know and need not wake for, such as a likely wrong time zone. */
  'ping.puzzled': { runner: string; hint: string };
}
