// Parsers of arguments and option values. What they refuse is wrong usage.
import { InvalidArgumentError } from 'commander';
import { NAME } from '#libs/contracts';

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function folded(text: string): string {
  return text.trim().toLowerCase();
}

export function name(text: string): string {
  if (NAME.test(folded(text))) return folded(text);
  throw new InvalidArgumentError('A name is 1 to 63 letters, digits, "_" and "-".');
}

export function id(text: string): string {
  if (/^\S{1,200}$/.test(text.trim())) return text.trim();
  throw new InvalidArgumentError('Give an id as its list shows it.');
}

/** An unset shell variable must not pass for the current folder or a default. */
export function nonEmpty(text: string): string {
  if (text !== '') return text;
  throw new InvalidArgumentError('It is empty.');
}

/** Elsewhere "-" means stdin or stdout, and a backup must not end up in a file of that name by mistake. */
export function fileName(text: string): string {
  if (text !== '-') return nonEmpty(text);
  throw new InvalidArgumentError('This takes a file, and not stdin or stdout. Name one.');
}

export function oneOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((each) => each === folded(text));
    if (choice) return choice;
    throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
  };
}

/** A date, which starts at midnight in UTC, or a time with its zone. */
export function instant(text: string): string {
  const day = /^(\d{4}-\d\d-\d\d)(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.exec(text)?.[1];
  // A date such as February 30 parses, as a day in March.
  if (day && !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day))
    return new Date(text).toISOString();
  throw new InvalidArgumentError('Give a date or a time with its zone, such as 2027-03-01 or 2027-03-01T12:00Z.');
}

/** For what may be given several times. */
export function each<Value>(parse: (text: string) => Value): (text: string, before?: Value[]) => Value[] {
  return (text, before = []) => [...new Set([...before, parse(text)])];
}

/** A filter of the feed: one list, from commas and from repeats. */
export function commaList(text: string, before?: string): string {
  return [...(before ? [before] : []), ...text.split(',').map(folded).map(nonEmpty)].join(',');
}
