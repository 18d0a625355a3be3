import { parseDuration, SECOND_MS } from './duration';
import { DAY, HOUR, MINUTE, MONTH, parseField, SECOND, WEEKDAY } from './field';
import { type Cron, type Interval, type Schedule, ScheduleError } from './schedule';
import { findSlot, zoneNamed } from './slots';

type SixFields = [second: string, minute: string, hour: string, day: string, month: string, weekday: string];

const MAX_CHARS = 1000;
const MAX_PERIOD_DAYS = 3650;
const ALIASES = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

/** From here on each zone keeps one rule for good, so a cron that fires after it never runs out of slots. */
const SETTLED_MS = Date.UTC(2100, 0, 1);

const REMEMBERED_SCHEDULES = 5000;
const remembered = new Map<string, Schedule>();

/** Reads a cron, an alias such as `@daily`, or `@every 90s`. Throws a `ScheduleError` for one that cannot fire. */
export function parseSchedule(text: string, timezone: string): Schedule {
  // Every slot asks again, and parsing costs more than the rest of its decision.
  const key = JSON.stringify([text, timezone]);
  let schedule = remembered.get(key);
  if (!schedule) {
    schedule = parse(text, timezone);
    if (remembered.size >= REMEMBERED_SCHEDULES) remembered.clear();
    remembered.set(key, schedule);
  }
  return schedule;
}

function parse(text: string, timezone: string): Schedule {
  if (text.length > MAX_CHARS) {
    throw new ScheduleError(
      `The schedule is longer than ${MAX_CHARS} characters.`,
      'Shorten it with ranges and steps.',
    );
  }
  zoneNamed(timezone);
  const trimmed = text.trim();
  const folded = trimmed.toLowerCase();
  if (/^@every\b/.test(folded)) return parseInterval(trimmed.slice('@every'.length));
  const cron = parseCron(sixFields(ALIASES.get(folded) ?? folded), timezone);
  refuseIfNeverFires(cron);
  return cron;
}

function parseInterval(duration: string): Interval {
  const seconds = parseDuration(duration);
  if (seconds === undefined || !Number.isInteger(seconds) || seconds < 1 || seconds > MAX_PERIOD_DAYS * 86_400) {
    throw new ScheduleError(
      `@every needs a duration of whole seconds, from 1s to ${MAX_PERIOD_DAYS}d.`,
      'Write it like "@every 90s", "@every 10m" or "@every 1h30m".',
    );
  }
  return { kind: 'every', periodMs: seconds * SECOND_MS };
}

function sixFields(text: string): SixFields {
  if (text.startsWith('@')) {
    throw new ScheduleError(
      `${JSON.stringify(text)} is not a schedule.`,
      `Use a cron, "@every 10m" or one of ${[...ALIASES.keys()].join(', ')}.`,
    );
  }
  const fields = text.match(/\S+/g) ?? [];
  if (fields.length === 5) return ['0', ...fields] as SixFields;
  if (fields.length === 6) return fields as SixFields;
  throw new ScheduleError(
    `A cron has 5 fields, or 6 with leading seconds; this one has ${fields.length}.`,
    'Give minute, hour, day of the month, month and day of the week, as in "0 9 * * mon-fri"; or write "@daily" or "@every 10m".',
  );
}

function parseCron([second, minute, hour, day, month, weekday]: SixFields, timezone: string): Cron {
  return {
    kind: 'cron',
    timezone,
    seconds: parseField(second, SECOND),
    minutes: parseField(minute, MINUTE),
    hours: parseField(hour, HOUR),
    days: parseField(day, DAY),
    months: parseField(month, MONTH),
    weekdays: parseField(weekday, WEEKDAY),
    eitherDay: !day.startsWith('*') && !weekday.startsWith('*'),
    followsRealTime: minute.startsWith('*') || hour.startsWith('*'),
  };
}

function refuseIfNeverFires(cron: Cron): void {
  if (findSlot(cron, SETTLED_MS) !== undefined) return;
  if (findSlot({ ...cron, timezone: 'UTC' }, SETTLED_MS) === undefined) {
    throw new ScheduleError(
      'The schedule never fires: none of its months has that day.',
      'Choose a day that the month has, or another month.',
    );
  }
  throw new ScheduleError(
    `The schedule never fires: the clocks in ${cron.timezone} skip all of its times.`,
    'Choose another hour, or a fixed minute.',
  );
}
