// Dates and times of day. Each is read in the ways that people type it, short of those that could mean two things.
import { DateTime } from 'luxon';
import { type Kind, withRules } from './kind';
import { line, oneOf, Satisfies, tidied } from './scalars';

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const NAMED_DATES = ['d MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy'];

const twoDigits = (value: number | string): string => String(value).padStart(2, '0');

function readDate(text: string): string | undefined {
  const [, year, month = '', day = ''] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text) ?? [];
  const date = `${year}-${twoDigits(month)}-${twoDigits(day)}`;
  const ms = Date.parse(date);
  // Date.parse rolls 30 February over into March.
  return year && !Number.isNaN(ms) && new Date(ms).toISOString().startsWith(date) ? date : undefined;
}

/** A month's name leaves no doubt which number is the day. */
function readNamedDate(text: string): string | undefined {
  const dates = NAMED_DATES.map((format) =>
    DateTime.fromFormat(text.replace(',', ''), format, { locale: 'en-US', zone: 'UTC' }),
  );
  return dates.find((date) => date.isValid)?.toISODate() ?? undefined;
}

function readTime(text: string): string | undefined {
  const [, hours, minutes, half] = /^(\d\d?)(?::([0-5]\d)(?::00)?)? ?([ap]m)?$/.exec(text.toLowerCase()) ?? [];
  const hour = Number(hours);
  if (half === undefined) return minutes !== undefined && hour < 24 ? `${twoDigits(hour)}:${minutes}` : undefined;
  if (hour < 1 || hour > 12) return undefined;
  return `${twoDigits((hour % 12) + (half === 'pm' ? 12 : 0))}:${minutes ?? '00'}`;
}

function readLocalTime(text: string): string | undefined {
  const [, day = '', clock = '00:00'] = /^(.+ \d{4}|[\d/.-]+)(?:[T ]+(.+))?$/i.exec(text) ?? [];
  const [date, time] = [readDate(day) ?? readNamedDate(day), readTime(clock)];
  return date && time && `${date}T${time}`;
}

function readBy(read: (text: string) => string | undefined, message: string, fix: string): Kind {
  return withRules(
    tidied(line(64), (value) => read(value) ?? value),
    Satisfies((value) => read(value) !== undefined, message, fix),
  );
}

export function date(): Kind {
  // A YAML library that takes a date for a timestamp sends it on with this ending.
  const read = (text: string): string | undefined =>
    readDate(text.replace(/T00:00:00(\.000)?Z$/, '')) ?? readNamedDate(text);
  return readBy(read, 'It is not a date.', 'Write the year, the month and the day, as in 2027-06-01.');
}

export function timeOfDay(): Kind {
  const read = (text: string): string | undefined => readTime(text === '24:00' ? '00:00' : text);
  return readBy(read, 'It is not a time of day.', 'Write it like "22:00" or "7:30am".');
}

export function localTime(): Kind {
  return readBy(
    readLocalTime,
    'It is not a local time.',
    'Write it like 2027-01-04T09:00. The zone goes in "timezone".',
  );
}

export function weekday(): Kind {
  const kind = oneOf(WEEKDAYS.map((day) => day.slice(0, 3)));
  return tidied(kind, (value) =>
    value.length > 3 && WEEKDAYS.some((day) => day.startsWith(value)) ? value.slice(0, 3) : value,
  );
}
