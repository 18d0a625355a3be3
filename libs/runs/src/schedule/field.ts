import { ScheduleError } from './schedule';

interface Field {
  readonly label: string;
  readonly min: number;
  readonly max: number;
  /** The names of its values, from `min` on. */
  readonly names?: readonly string[];
}

export const SECOND: Field = { label: 'second', min: 0, max: 59 };
export const MINUTE: Field = { label: 'minute', min: 0, max: 59 };
export const HOUR: Field = { label: 'hour', min: 0, max: 23 };
export const DAY: Field = { label: 'day of the month', min: 1, max: 31 };
export const MONTH: Field = {
  label: 'month',
  min: 1,
  max: 12,
  names: 'january february march april may june july august september october november december'.split(' '),
};
export const WEEKDAY: Field = {
  label: 'day of the week',
  min: 0,
  max: 7,
  names: 'sunday monday tuesday wednesday thursday friday saturday'.split(' '),
};

const ITEM = /^(?:\*|(?<first>[a-z0-9]+)(?:-(?<last>[a-z0-9]+))?)(?:\/(?<step>\d+))?$/;

/** The ascending values of one lower-case field of a cron, such as `1-5,30`. */
export function parseField(text: string, field: Field): number[] {
  const values = text.split(',').flatMap((item) => parseItem(item, field));
  return [...new Set(field === WEEKDAY ? values.map((day) => day % 7) : values)].sort((a, b) => a - b);
}

function parseItem(item: string, field: Field): number[] {
  const parts = ITEM.exec(item)?.groups;
  if (!parts) {
    throw new ScheduleError(
      `The ${field.label} ${JSON.stringify(item)} cannot be read.`,
      'Write *, a value, a range (1-5), a step (*/2, 1-5/2) or a list of those (1,3). There is no ?, L, W or #.',
    );
  }
  const [first, last] = boundsOf(parts.first, parts.last, field);
  const step = Number(parts.step ?? 1);
  if (step === 0)
    throw new ScheduleError(`The ${field.label} "${item}" has a step of zero.`, 'Use a step of 1 or more.');
  if (parts.step && parts.first && !parts.last) {
    throw new ScheduleError(
      `The ${field.label} "${item}" is ambiguous: a step needs a range.`,
      `Write ${first}-${field.max}/${step}.`,
    );
  }
  if (first > last) {
    throw new ScheduleError(
      `The ${field.label} "${item}" runs backwards.`,
      `Split it in two: ${first}-${field.max},${field.min}-${last}.`,
    );
  }
  const values: number[] = [];
  for (let value = first; value <= last; value += step) values.push(value);
  return values;
}

function boundsOf(firstText: string | undefined, lastText: string | undefined, field: Field): [number, number] {
  if (firstText === undefined) return [field.min, field.max];
  const first = parseValue(firstText, field);
  const last = lastText === undefined ? first : parseValue(lastText, field);
  // Sunday ends `fri-sun` as 7.
  return [first, field === WEEKDAY && last === 0 && first > 0 ? 7 : last];
}

function parseValue(text: string, { label, min, max, names = [] }: Field): number {
  const named = names.findIndex((name) => text.length >= 3 && name.startsWith(text));
  const value = /^\d+$/.test(text) ? Number(text) : min + named;
  if (value >= min && value <= max) return value;
  const orName = names[1] ? `, or a name such as ${names[1].slice(0, 3)}` : '';
  throw new ScheduleError(`There is no ${label} "${text}".`, `Use a number from ${min} to ${max}${orName}.`);
}
