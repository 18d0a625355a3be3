import { storable } from '#libs/contracts';
import { Matcher } from './matcher';

const MASK = '***';
/** Masking a shorter value would shred the output and hide nothing. */
const MIN_SECRET_CHARS = 4;
/** The same, for one line of a secret with several. */
const MIN_LINE_CHARS = 8;

type Span = [start: number, end: number];

/** What finds these secrets, in the forms in which programs print them. None, if none is long enough. */
export function matchersFor(secrets: readonly string[]): Matcher[] {
  const long = (text: string): boolean => text.length >= MIN_SECRET_CHARS;
  const forms = new Set([...new Set(secrets)].filter(long).map(storable).flatMap(formsOf).filter(long));
  return forms.size > 0 ? [new Matcher([...forms])] : [];
}

function formsOf(secret: string): string[] {
  const lines = secret.split('\n').map((line) => line.trim());
  const whole = [secret, secret.trim()];
  return [...whole, ...whole.flatMap(encodings), ...lines.filter((line) => line.length >= MIN_LINE_CHARS)];
}

/** Languages differ in what they escape. */
function encodings(secret: string): string[] {
  const hex = (character: string): string => character.charCodeAt(0).toString(16);
  const unicodeEscape = (character: string): string => `\\u${hex(character).padStart(4, '0')}`;
  const json = JSON.stringify(secret).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, unicodeEscape);
  const url = encodeURIComponent(secret);
  const strict = url.replace(/[!'()*]/g, (character) => `%${hex(character).toUpperCase()}`);
  const form = new URLSearchParams({ '': secret }).toString().slice(1);
  const jsons = [json, ascii, ascii.replaceAll('/', '\\/'), json.replace(/[<>&]/g, unicodeEscape)];
  return [...jsons, url, form, strict, strict.replaceAll('%2F', '/'), strict.replaceAll('%20', '+')];
}

/** Masks one stream of text. The result is the same however it is cut into chunks. */
export class Masker {
  private readonly states: number[];
  /** What may be the start of a secret. Positions count from its start. */
  private held = '';
  /** Secrets that were found and start within `held`. */
  private spans: Span[] = [];
  /** How much of `held` the last mask stands for already. */
  private covered = 0;

  constructor(private readonly matchers: readonly Matcher[]) {
    this.states = matchers.map(() => Matcher.START);
  }

  write(chunk: string): string {
    let unfinished = 0;
    this.matchers.forEach((matcher, index) => {
      const state = this.scan(matcher, this.states[index]!, chunk);
      this.states[index] = state;
      unfinished = Math.max(unfinished, matcher.unfinished[state]!);
    });
    this.held += chunk;
    return this.release(this.held.length - unfinished);
  }

  end(): string {
    return this.release(this.held.length);
  }

  private scan(matcher: Matcher, from: number, chunk: string): number {
    let state = from;
    for (let index = 0; index < chunk.length; index++) {
      state = matcher.step(state, chunk.charCodeAt(index));
      const length = matcher.matched[state]!;
      if (length === 0) continue;
      const end = this.held.length + index + 1;
      this.spans.push([end - length, end]);
    }
    return state;
  }

  /** Secrets that overlap share one mask, so that no part of either shows. */
  private release(length: number): string {
    let text = '';
    let cursor = this.covered;
    const later: Span[] = [];
    for (const [start, end] of this.spans.sort(([a], [b]) => a - b)) {
      if (start > length) {
        later.push([start - length, end - length]);
        continue;
      }
      if (start >= cursor) text += this.held.slice(cursor, start) + MASK;
      cursor = Math.max(cursor, end);
    }
    text += this.held.slice(cursor, length);
    this.held = this.held.slice(length);
    this.spans = later;
    this.covered = Math.max(cursor - length, 0);
    return text;
  }
}

/** A whole text, masked and fit to store. */
export function mask(text: string, matchers: readonly Matcher[]): string {
  const masker = new Masker(matchers);
  return masker.write(storable(text)) + masker.end();
}

/** Masks whole texts, outside any attempt. */
export function maskerOf(secrets: readonly string[]): (text: string) => string {
  const matchers = matchersFor(secrets);
  return (text) => mask(text, matchers);
}
