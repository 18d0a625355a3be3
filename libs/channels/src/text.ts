import { cut, type NoticeBody } from '#libs/contracts';

/** Lines are dropped rather than all cut shorter than this. */
const SHORTEST_CUT = 200;
const HEADLINE_CHARS = 200;
/** Only characters that need no escaping in any service's markup for a link. */
const LINK = /^(LOG|ACK) +(https?:\/\/[\w.~:/?#[\]!$&'+,;=%-]+)$/;

interface Link {
  label: 'LOG' | 'ACK';
  url: string;
  line: string;
}

/**
 * Makes a text plain, and cuts it until its `size`, which is never less than its length, is within `limit`.
 * Long lines are shortened first, then the last lines go. The AGENT, CLASS, LOG and ACK lines stay.
 */
export function fit(text: string, limit: number, size = (text: string): number => text.length): string {
  const lines = text
    .toWellFormed()
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => line.replace(/\p{Cc}/gu, ' '));
  const fits = (candidate: string): boolean => candidate.length <= limit && size(candidate) <= limit;
  const whole = lines.join('\n');
  if (fits(whole)) return whole;

  const vital = vitalLines(lines);
  const render = (count: number, width: number, vitalWidth = limit): string => {
    const head = lines.slice(0, count).map((line, index) => cut(line, vital.includes(index) ? vitalWidth : width));
    const tail = vital.filter((index) => index >= count).map((index) => cut(lines[index] as string, vitalWidth));
    const dropped = lines.length - head.length - tail.length;
    return [...head, ...tail, ...(dropped > 0 ? [`… and ${dropped} more lines`] : [])].join('\n');
  };
  const widest = (attempt: (width: number) => string): string =>
    attempt(largest(1, limit, (width) => fits(attempt(width))));
  if (!fits(render(0, 1))) return widest((width) => render(0, 1, width));
  const count = largest(0, Math.min(lines.length, limit), (count) => fits(render(count, SHORTEST_CUT)));
  return widest((width) => render(count, width));
}

/** Parts a text's LOG and ACK links, which must stay live, from its words, which must not. */
export function withoutLinks(text: string): { words: string; links: Link[] } {
  const lines = text.split('\n');
  const linking = vitalLines(lines).filter((index) => LINK.test(lines[index] as string));
  return {
    words: lines.filter((_, index) => !linking.includes(index)).join('\n'),
    links: linking.map((index) => {
      const [line, label, url] = LINK.exec(lines[index] as string) as string[];
      return { line, label, url } as Link;
    }),
  };
}

/** One line, for a subject or a title. */
export function headline({ kind, text, incident }: NoticeBody): string {
  const about = incident ? `${incident.subject} (${incident.class}): ${incident.symptom}` : text.split('\n', 1)[0];
  const line = kind === 'digest' ? `${about}` : `${kind.toUpperCase()} ${about}`;
  return cut(line.toWellFormed().replace(/[\p{Cc}\s]+/gu, ' '), HEADLINE_CHARS).trim();
}

/** Users' text lies between a page's own first and last lines, so a line that it imitates is never taken for one. */
function vitalLines(lines: string[]): number[] {
  const first = ['AGENT ', 'CLASS '].map((label) => lines.findIndex((line) => line.startsWith(label)));
  const last = ['LOG ', 'ACK '].map((label) => lines.findLastIndex((line) => line.startsWith(label)));
  return [...first, ...last].filter((index) => index >= 0).sort((a, b) => a - b);
}

/** The largest number in a range that passes, by bisection. The least is taken to pass. */
function largest(least: number, most: number, passes: (value: number) => boolean): number {
  if (passes(most)) return most;
  while (least < most) {
    const middle = Math.ceil((least + most) / 2);
    if (passes(middle)) least = middle;
    else most = middle - 1;
  }
  return least;
}
