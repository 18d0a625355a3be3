import { cut, type UptimePeriod, type UptimeShare, type UptimeSummary } from '#libs/contracts';
import { STATE_WORDS, escaped, percent, type State } from './wording';

export interface Badged {
  title: string;
  state: State;
  shares: UptimeSummary;
}

const TITLE_CHARS = 40;
const PADDING = 7;
const COLOURS: Record<State, string> = {
  healthy: '#1a7f4b',
  degraded: '#946200',
  failing: '#c5302a',
  unknown: '#686e78',
  paused: '#686e78',
};

/** An estimate, to which the text is then fitted: the viewer's font is not known. */
function widthOf(text: string): number {
  const each = (letter: string): number =>
    /[ijl.,:;'!| ]/.test(letter) ? 3.6 : /[mwMW%]|[^\0-\u2e7f]/u.test(letter) ? 11 : /[frt()-]/.test(letter) ? 4.6 : 7;
  return Math.ceil([...text].reduce((sum, letter) => sum + each(letter), 0));
}

function toneOf({ ratio }: UptimeShare): State {
  if (ratio === null) return 'unknown';
  return ratio >= 0.99 ? 'healthy' : ratio >= 0.95 ? 'degraded' : 'failing';
}

export function badge({ title, state, shares }: Badged, period: UptimePeriod | undefined): string {
  const label = cut(title, TITLE_CHARS) + (period ? ` ${period}` : '');
  const value = period ? percent(shares[period]) : STATE_WORDS[state].toLowerCase();
  const left = widthOf(label) + 2 * PADDING;
  const width = left + widthOf(value) + 2 * PADDING;
  const text = (x: number, words: string): string =>
    `<text x="${x + PADDING}" y="14" textLength="${widthOf(words)}" lengthAdjust="spacingAndGlyphs">${escaped(words)}</text>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img">
<title>${escaped(`${label}: ${value}`)}</title>
<clipPath id="round"><rect width="${width}" height="20" rx="4"/></clipPath>
<g clip-path="url(#round)"><rect width="${width}" height="20" fill="${COLOURS[period ? toneOf(shares[period]) : state]}"/>
<rect width="${left}" height="20" fill="#3a3f47"/></g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">${text(0, label)}${text(left, value)}</g>
</svg>`;
}
