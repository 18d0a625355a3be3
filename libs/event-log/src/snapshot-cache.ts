import { LRUCache } from 'lru-cache';

export interface Snapshot {
  generation: number;
  /** Undefined: the stream's initial state. */
  state: unknown;
  /** The round trip in which the database last confirmed it. */
  trip: number;
}

export type SnapshotCache = LRUCache<string, Snapshot>;

/** The guard catches a stale entry, so nothing ever has to invalidate one. */
export function snapshotCache(): SnapshotCache {
  return new LRUCache({ max: 30_000, maxSize: 48 * 1024 * 1024 });
}
