import { DAY_MS, SECOND_MS, YEAR_MS } from './duration';
import { type Cron, type Schedule, ScheduleError } from './schedule';
import { nextWallTime } from './wall-clock';
import { findZone, type Zone } from './zone';

/** The rarest date, 29 February on a given weekday, comes at least every 40 years. */
export const HORIZON_MS = 100 * YEAR_MS;

/** No change of clocks moves a wall time further than this. */
const REACH_MS = DAY_MS;

/** The first slot strictly after `afterMs`. Both are milliseconds since the Unix epoch. */
export function nextSlot(schedule: Schedule, afterMs: number): number {
  if (schedule.kind === 'every') return (Math.floor(afterMs / schedule.periodMs) + 1) * schedule.periodMs;
  const slot = findSlot(schedule, afterMs);
  if (slot === undefined)
    throw new ScheduleError('The schedule has no slot in the next 100 years.', 'Change its dates.');
  return slot;
}

export function findSlot(cron: Cron, afterMs: number): number | undefined {
  const zone = zoneNamed(cron.timezone);
  const after = Math.floor(afterMs / SECOND_MS) * SECOND_MS;
  return cron.followsRealTime ? nextInRealTime(cron, zone, after) : nextOnce(cron, zone, after);
}

export function zoneNamed(name: string): Zone {
  const zone = findZone(name);
  if (zone) return zone;
  throw new ScheduleError(
    `${JSON.stringify(name.slice(0, 64))} is not a time zone.`,
    'Use a name from the tz database, such as Europe/Berlin, America/New_York or UTC.',
  );
}

/** Every instant at which the clocks show a matching time is a slot. */
function nextInRealTime(cron: Cron, zone: Zone, after: number): number | undefined {
  let from = after + SECOND_MS;
  for (;;) {
    const offset = zone.offsetAt(from);
    const wall = nextWallTime(cron, from + offset, after + HORIZON_MS);
    if (wall === undefined) return undefined;
    const slot = wall - offset;
    // Only a change close to either end can matter, so the middle of a long wait is passed over.
    const near = Math.min(slot, from + REACH_MS);
    const change = zone.changeBetween(from, near);
    if (!change && near === slot) return slot;
    from = change ? change.at : Math.max(near, slot - REACH_MS);
  }
}

/** Each matching time is one slot: the instant at which the clocks first reach or pass it. */
function nextOnce(cron: Cron, zone: Zone, after: number): number | undefined {
  const wall = nextWallTime(cron, latestShown(zone, after) + SECOND_MS, after + HORIZON_MS);
  if (wall === undefined) return undefined;
  const early = wall - REACH_MS;
  const slot = wall - zone.offsetAt(early);
  const change = zone.changeBetween(early, slot);
  return change ? Math.max(change.at, wall - change.after) : slot;
}

/** The latest wall time that the clocks have shown by `instant`. Just after they go back, it is ahead of them. */
function latestShown(zone: Zone, instant: number): number {
  const shown = instant + zone.offsetAt(instant);
  const change = zone.changeBetween(instant - REACH_MS, instant);
  return change ? Math.max(shown, change.at - SECOND_MS + change.before) : shown;
}
