import { ABSENT, lineOf, type Listing } from './listing';

interface Change {
  /** Whether a program that was written against the old listing may stop working. */
  breaks: boolean;
  what: string;
}

/** The kinds of item that Midwatch takes in, and those that it gives out. Events are both, since they are stored. */
const TAKEN = /^(argument|flag|file|request|event|parameter) /;
const GIVEN = /^(reply|event) /;
const ROLES = ['none', 'read', 'trigger', 'operate', 'admin'];

export function compare(before: Listing, after: Listing): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((key) => {
    const [was, is] = [before.get(key), after.get(key)];
    if (!is) return { breaks: !isLimit(key), what: `gone: ${lineOf(key, was ?? [])}` };
    if (!was) return { breaks: isNewDemand(before, key, is), what: `new: ${lineOf(key, is)}` };
    if (lineOf(key, was) === lineOf(key, is)) return [];
    return { breaks: changeBreaks(key, was, is), what: `${lineOf(key, was)}, and now${lineOf('', is)}` };
  });
}

function isLimit(key: string): boolean {
  return / \((m(ax|in)|exclusiveM|pattern)\w*\)$/.test(key);
}

/** A new limit on what was there, or a new part of it that cannot be left out. */
function isNewDemand(before: Listing, key: string, values: string[]): boolean {
  if (isLimit(key)) return before.has(key.replace(/ \(\w+\)$/, ''));
  if (!TAKEN.test(key) || key.endsWith(')') || values.includes(ABSENT)) return false;
  if (/^(argument|flag) /.test(key)) return before.has(key.replace(/^\w+ (.*) \S+$/, 'command $1'));
  if (key.startsWith('parameter ')) return before.has(key.replace(/^\w+ (.*) \S+$/, 'export $1'));
  return /\.\w+$/.test(key) && before.has(key.replace(/\.\w+$/, ''));
}

function changeBreaks(key: string, was: string[], is: string[]): boolean {
  if (key.endsWith(' (role)')) return ROLES.indexOf(is[0] ?? '') > ROLES.indexOf(was[0] ?? '');
  if (/ \((max|exclusiveMax)\w+\)$/.test(key)) return Number(is[0]) < Number(was[0]);
  if (/ \((min|exclusiveMin)\w+\)$/.test(key)) return Number(is[0]) > Number(was[0]);
  const isText = (value: string): boolean => value.startsWith('"');
  const loses = was.some((value) => !is.includes(value) && !(isText(value) && is.includes('string')));
  // A reader must expect new words where there were words, and nothing else.
  const surprises = is.some((value) => !was.includes(value) && !(isText(value) && was.some(isText)));
  if (!GIVEN.test(key)) return loses;
  return surprises || (TAKEN.test(key) && loses);
}

export function report(changes: Change[]): string {
  const section = (title: string, breaks: boolean): string[] => {
    const lines = changes.filter((change) => change.breaks === breaks).map(({ what }) => `  ${what}`);
    return lines.length === 0 ? [] : [title, ...lines];
  };
  return [
    ...section('These BREAK programs that were written against the listing. Keep the old beside the new:', true),
    ...section('These only ADD to the public surface. Record them with `npm run surface`:', false),
  ].join('\n');
}
