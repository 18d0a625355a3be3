export interface ReplayRequest {
  /**
   * What to rebuild. Default: every read model and the snapshots.
   * @maxItems 100
   */
  names?: string[];
  /** Compares and swaps nothing. */
  verify?: boolean;
  /** Republishes the log into JetStream instead. */
  stream?: boolean;
}

export interface ReplayResult {
  /** How many events it went through. */
  events: number;
  rebuilt: {
    name: string;
    rows: number;
    /** How many live rows were wrong, missing or spare. */
    differences: number;
    /** The ids of the first few. */
    examples: string[];
  }[];
}

/** The `data` of each server-sent event in the reply to a replay. The last is `done` or `failed`. */
export type ReplayMessage =
  | { kind: 'progress'; position: number; head: number }
  | { kind: 'done'; result: ReplayResult }
  | { kind: 'failed'; detail: string };
