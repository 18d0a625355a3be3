/** Of five minutes' attempts: how many passed and failed, and the total and longest time of those that passed. */
export type LatencySums = [passed: number, failed: number, totalMs: number, maxMs: number];

export interface LatencyHour {
  /** Since the epoch. */
  hour: number;
  /** By their number within the hour. */
  steps: Record<string, LatencySums>;
}

export interface StorageEvents {
  /** All of a monitor's attempts in each of these hours, which retention is about to delete. */
  'monitor.rolled_up': { monitor: string; hours: LatencyHour[] };
  /** Its stream's whole state, which a replay can no longer work out from the attempts. The shape is not public. */
  'monitor.checkpointed': { monitor: string; standing: object };
  /** The attempts that arrived in one UTC day are being deleted. `until` is its end. */
  'retention.attempts_expired': { until: string };
  /** The runs that ended by the position `through`, and before `until`, have lost their output and transcripts. */
  'retention.output_expired': { until: string; through: number };
  /** The database's size, once a day. */
  'storage.measured': { database_bytes: number };
  /** The database's disk is short of room. It is repeated each hour while that holds. */
  'disk.filling': { symptom: string; free_bytes: number };
  /** The disk has room again. */
  'disk.relieved': Record<string, never>;
}
