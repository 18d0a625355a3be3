// Names, summaries and errors come from users and their jobs, so none reaches a terminal with its controls live.
import { stripVTControlCharacters } from 'node:util';

/** Control characters but tab and newline, and the marks that reorder text. */
const CONTROLS = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that a terminal only displays. */
export function inert(text: string): string {
  if (/^[\x20-\x7e]*$/.test(text)) return text;
  return stripVTControlCharacters(text).replace(/\r\n?/g, '\n').replace(CONTROLS, escaped);
}

export function oneLine(text: string): string {
  return inert(text).replace(/[\t\n]+/g, ' ');
}

/** JSON that is safe to display too: `JSON.stringify` leaves the 8-bit controls as they are. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(CONTROLS, escaped);
}

/** An ISO time, to the second. */
export function seconds(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z');
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** A word of a command that is printed for someone to paste. */
export function forShell(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
