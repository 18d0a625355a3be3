const NUMBER = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });
const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
});
const IN_FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const UNITS: [string, number][] = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
];

export const number = (value: number): string => NUMBER.format(value);
export const dayAndTime = (time: string | number): string => DAY_AND_TIME.format(new Date(time));
export const inFull = (time: string | number): string => IN_FULL.format(new Date(time));

export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** Cents, or as many digits as show that something was spent. */
export function dollars(usd: number): string {
  const digits = usd === 0 || usd >= 0.1 ? 2 : usd >= 0.0001 ? 4 : 6;
  return `$${usd.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

/** As runbooks write it, in at most so many units: 1h 30m. */
export function duration(seconds: number, units = 2): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 10 && units > 1) return `${Number(seconds.toFixed(1))}s`;
  const parts = UNITS.map(([unit, size], index) => ({
    unit,
    value: Math.floor((seconds % (UNITS[index - 1]?.[1] ?? Infinity)) / size),
  }));
  const first = parts.findIndex(({ value }) => value > 0);
  return parts
    .slice(first, first + units)
    .filter(({ value }) => value > 0)
    .map(({ unit, value }) => value + unit)
    .join(' ');
}

export function secondsBetween(from: string, to: string | number): number {
  return Math.max(new Date(to).getTime() - Date.parse(from), 0) / 1000;
}
