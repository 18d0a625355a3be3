export interface WatcherEvents {
  /** An enrolled prober's signed contact has grown old. */
  'prober.missed': { prober_id: string };
}
