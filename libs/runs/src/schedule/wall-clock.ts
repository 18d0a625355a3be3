// A wall time is what a zone's clocks show, counted in milliseconds as if that were UTC.
import { DAY_MS, SECOND_MS } from './duration';
import type { Cron } from './schedule';

/** The first matching wall time at or after `from`, a whole second. Undefined if none comes by the date of `until`. */
export function nextWallTime(cron: Cron, from: number, until: number): number | undefined {
  const today = Math.floor(from / DAY_MS) * DAY_MS;
  for (let date = nextDate(cron, today, until); date !== undefined; date = nextDate(cron, date + DAY_MS, until)) {
    const second = nextSecondOfDay(cron, date === today ? (from - today) / SECOND_MS : 0);
    if (second !== undefined) return date + second * SECOND_MS;
  }
  return undefined;
}

/** The midnight of the first matching date at or after the midnight `from`. */
export function nextDate(cron: Cron, from: number, until: number): number | undefined {
  const date = new Date(from);
  while (date.getTime() <= until) {
    if (!cron.months.includes(date.getUTCMonth() + 1)) date.setUTCMonth(date.getUTCMonth() + 1, 1);
    else if (matchesDay(cron, date)) return date.getTime();
    else date.setTime(date.getTime() + DAY_MS);
  }
  return undefined;
}

function matchesDay(cron: Cron, date: Date): boolean {
  const day = cron.days.includes(date.getUTCDate());
  const weekday = cron.weekdays.includes(date.getUTCDay());
  return cron.eitherDay ? day || weekday : day && weekday;
}

function nextSecondOfDay({ hours, minutes, seconds }: Cron, from: number): number | undefined {
  for (const hour of hours) {
    if ((hour + 1) * 3600 <= from) continue;
    for (const minute of minutes) {
      const start = hour * 3600 + minute * 60;
      if (start + 60 <= from) continue;
      const second = seconds.find((candidate) => start + candidate >= from);
      if (second !== undefined) return start + second;
    }
  }
  return undefined;
}
