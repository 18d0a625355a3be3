import { INSTALLATION, NO_IDS, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { iso } from './ledger';

const STRETCHES_KEPT = 50;
/** A job mostly pings this soon after its time. Later, only a longer downtime than this excuses its silence. */
const PROMPT_MS = 60_000;

/** In milliseconds since the epoch. */
export interface Stretch {
  from: number;
  until: number;
}

/** The latest stretches in which no ingest replica was at work, oldest first. */
export const downtimeStream: StreamKind<Stretch[]> = {
  name: 'downtime',
  initial: [],
  idsOf: (event) => (event.type === 'downtime.noticed' ? [INSTALLATION] : NO_IDS),
  evolve(stretches, event) {
    if (event.type !== 'downtime.noticed') return stretches;
    const { from, until } = event.data;
    return [...stretches, { from: Date.parse(from), until: Date.parse(until) }].slice(-STRETCHES_KEPT);
  },
};

interface Silence {
  /** When a replica was last known to be at work. */
  since: number;
  /** A silence no longer than this is no downtime. */
  toleratedMs: number;
}

/** Records a stretch that ends now. Replicas that come back together record it once. */
export function noticeDowntime(read: Read, { since, toleratedMs }: Silence, now: Date): NewEvent[] {
  const last = read(downtimeStream, INSTALLATION).at(-1);
  const from = Math.max(since, last?.until ?? 0);
  if (now.getTime() - from <= toleratedMs) return [];
  return [{ type: 'downtime.noticed', subject: INSTALLATION, data: { from: iso(from), until: now.toISOString() } }];
}

/** Whether a ping that was awaited in this stretch may well have been sent while nothing could take it. */
export function wasUnobserved(read: Read, { from, until }: Stretch): boolean {
  const overlaps = read(downtimeStream, INSTALLATION).filter((down) => down.from <= until && down.until >= from);
  const lostMs = overlaps.reduce((sum, down) => sum + Math.min(down.until, until) - Math.max(down.from, from), 0);
  return lostMs > PROMPT_MS || overlaps.some((down) => down.from <= from + PROMPT_MS);
}
