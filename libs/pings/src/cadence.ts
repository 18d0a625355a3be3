import { nextSlot, parseSchedule } from '#libs/runs';

/** When a job is expected: by a schedule, or a period after it was last heard of. Times are in milliseconds. */
export interface Timing {
  schedule: string | null;
  timezone: string;
  periodMs: number | null;
}

/** Gives the first slot after a time. */
export type Cadence = (after: number) => number;

/** A period is counted from `anchor`. Null for a job that is not expected at any time. */
export function cadenceOf({ schedule, timezone, periodMs }: Timing, anchor: number): Cadence | null {
  if (schedule !== null) {
    const parsed = parseSchedule(schedule, timezone);
    return (after) => nextSlot(parsed, after);
  }
  if (periodMs === null) return null;
  return (after) => anchor + (Math.floor((after - anchor) / periodMs) + 1) * periodMs;
}

/** The last `count` slots after one time and through another. Its cost does not grow with the time between them. */
export function lastSlots(next: Cadence, after: number, through: number, count: number): number[] {
  for (let span = count * 1000; ; span *= 2) {
    const from = Math.max(after, through - span);
    const slots: number[] = [];
    for (let slot = next(from); slot <= through; slot = next(slot)) slots.push(slot);
    if (from === after || slots.length >= count) return slots.slice(-count);
  }
}
