import type { DateOrder } from '#libs/contracts';
import { Failure } from '../failure';
import { quoted, wordsOf } from '../words';
import { textOf, valueAt } from './fields';
import type { Table } from './table';

const DAY_MS = 86_400_000;
/** The number that spreadsheets give to 1 January 1970. */
const SERIAL_EPOCH = 25_569;
const TIME = /(?:T|,? +)\d\d?:\d\d.*$/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;

const MONTHS = new Map<string, number>();
for (const locale of ['nl', 'it', 'pt', 'es', 'fr', 'de', 'en-GB', 'en-US'])
  for (const style of ['long', 'short'] as const) {
    const names = new Intl.DateTimeFormat(locale, { month: style, timeZone: 'UTC' });
    for (let month = 1; month <= 12; month++)
      MONTHS.set(wordsOf(names.format(Date.UTC(2000, month - 1))).join(''), month);
  }

export function isoDate(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

function dayOf(written: number, month: number, day: number): number | undefined {
  const year = written < 100 ? written + (written < 70 ? 2000 : 1900) : written;
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / DAY_MS : undefined;
}

function plainDay(text: string): number | undefined {
  const [, year, month, day, shortMonth, shortDay] = YEAR_FIRST.exec(text) ?? [];
  if (year) return dayOf(Number(year), Number(month ?? shortMonth), Number(day ?? shortDay));
  if (/^[2-7]\d{4}([.,]\d+)?$/.test(text)) return parseInt(text) - SERIAL_EPOCH;
  if (/^\d{10}(\d{3})?$/.test(text)) return Math.floor(Number(text.padEnd(13, '0')) / DAY_MS);
  // The last name, since a weekday comes first, and "mar" is also a Tuesday.
  const named = wordsOf(text.replace(/\d/g, ' '))
    .map((word) => MONTHS.get(word))
    .findLast(Boolean);
  const [first, second, third] = (text.match(/\d+/g) ?? []).map(Number);
  if (!named || first === undefined || second === undefined || third !== undefined) return undefined;
  return first > 31 ? dayOf(first, named, second) : dayOf(second, named, first);
}

/** The day that a text names, under each order of day and month. */
function readingsOf(written: string): Record<DateOrder, number | undefined> {
  const text = written.length > 80 ? '' : written.replace(TIME, '');
  const [, first, , second, year] = (YEAR_LAST.exec(text) ?? []).map(Number);
  if (year !== undefined)
    return { dmy: dayOf(year, second ?? 0, first ?? 0), mdy: dayOf(year, first ?? 0, second ?? 0) };
  const day = plainDay(text);
  return { dmy: day, mdy: day };
}

/** A column of dates, as days since 1970. Those that show their order settle it for those, like 01/02/2027, that do not. */
export function readDays({ items, nameOf }: Table, field: string, order?: DateOrder): (number | undefined)[] {
  const texts = items.map((item) => textOf(valueAt(item, field)));
  const readings = new Map([...new Set(texts)].map((text) => [text, readingsOf(text)]));
  const shown = new Set<DateOrder>();
  for (const { dmy, mdy } of readings.values())
    if ((dmy === undefined) !== (mdy === undefined)) shown.add(dmy === undefined ? 'mdy' : 'dmy');
  const usual = order ?? (shown.size === 1 ? [...shown][0] : undefined);

  return texts.map((text, index) => {
    if (text === '') return undefined;
    const refuse = (why: string): Failure =>
      new Failure(`In ${nameOf(index)}, ${field} is ${quoted(text)}, which ${why}`);
    const { dmy, mdy } = readings.get(text) ?? {};
    // Those who write dots put the day first.
    const isDotted = shown.size === 0 && /^\d+\./.test(text);
    if (!usual && !isDotted && dmy !== undefined && mdy !== undefined && dmy !== mdy)
      throw refuse('can be read in two ways. Set "date_order" to dmy or mdy.');
    const day = usual ? { dmy, mdy }[usual] : (dmy ?? mdy);
    if (day === undefined)
      throw refuse(`is not a date${order ? ` in the order ${order}` : ''}. Write it like 2027-01-31.`);
    return day;
  });
}
