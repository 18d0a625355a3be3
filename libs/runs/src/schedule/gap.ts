import { DAY_MS, SECOND_MS } from './duration';
import type { Cron, Schedule } from './schedule';
import { HORIZON_MS } from './slots';
import { nextDate } from './wall-clock';

const DATES_COMPARED = 100;

/** The least time between two neighbouring slots after `fromMs`, as the wall clock counts it. */
export function shortestGapMs(schedule: Schedule, fromMs: number): number {
  if (schedule.kind === 'every') return schedule.periodMs;
  const levels: [readonly number[], number][] = [
    [schedule.seconds, SECOND_MS],
    [schedule.minutes, 60 * SECOND_MS],
    [schedule.hours, 3600 * SECOND_MS],
    [comingDates(schedule, fromMs), 1],
  ];
  let shortest = Infinity;
  // From the first to the last slot within one value of the level: a step to the next value is shorter by that much.
  let span = 0;
  for (const [values, unit] of levels) {
    const steps = values.slice(1).map((value, index) => value - (values[index] as number));
    shortest = Math.min(shortest, Math.min(...steps) * unit - span);
    span += steps.reduce((sum, step) => sum + step, 0) * unit;
  }
  return shortest;
}

function comingDates(cron: Cron, fromMs: number): number[] {
  const dates: number[] = [];
  let from = Math.floor(fromMs / DAY_MS) * DAY_MS;
  while (dates.length < DATES_COMPARED) {
    const date = nextDate(cron, from, fromMs + HORIZON_MS);
    if (date === undefined) break;
    dates.push(date);
    from = date + DAY_MS;
  }
  return dates;
}
