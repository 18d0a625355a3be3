import { INSTALLATION, NO_IDS, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { DAY_MS } from '#libs/runs';

const SIZES_KEPT = 8;
/** A shorter time says too little about a day. */
const SHORTEST_SPAN_MS = 3_600_000;

/** The database's size on each of the last days, oldest first. */
export const sizesStream: StreamKind<{ at: number; bytes: number }[]> = {
  name: 'sizes',
  initial: [],
  idsOf: (event) => (event.type === 'storage.measured' ? [INSTALLATION] : NO_IDS),
  evolve: (sizes, { type, time, data }) =>
    type === 'storage.measured'
      ? [...sizes, { at: Date.parse(time), bytes: data.database_bytes }].slice(-SIZES_KEPT)
      : sizes,
};

/** Once a day, however many replicas ask. */
export function recordSize(read: Read, database_bytes: number, now: Date): NewEvent[] {
  const last = read(sizesStream, INSTALLATION).at(-1);
  if (last && now.getTime() - last.at < DAY_MS) return [];
  return [{ type: 'storage.measured', subject: INSTALLATION, data: { database_bytes } }];
}

interface Growth {
  bytesPerDay: number;
  /** The time over which it was measured. */
  spanMs: number;
}

/** Since the oldest size that it has since the database last shrank, as it does when it is restored. */
export function growthOf(read: Read, bytes: number, now: Date): Growth | undefined {
  const sizes = [...read(sizesStream, INSTALLATION), { at: now.getTime(), bytes }];
  const shrank = sizes.findLastIndex((size, index) => size.bytes < 0.9 * (sizes[index - 1]?.bytes ?? 0));
  const first = sizes[Math.max(shrank, 0)] as (typeof sizes)[number];
  const spanMs = now.getTime() - first.at;
  if (spanMs < SHORTEST_SPAN_MS) return undefined;
  return { bytesPerDay: (Math.max(bytes - first.bytes, 0) * DAY_MS) / spanMs, spanMs };
}
