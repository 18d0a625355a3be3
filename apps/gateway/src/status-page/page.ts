// The page has no script. Its links are relative, so it works under a path behind a proxy.
import { STATUS_PAGE_LIMITS, type UptimeDay, type UptimePeriod } from '#libs/contracts';
import type { PublicEntry } from '#libs/read-models';
import { STYLE } from './style';
import { PERIOD_WORDS, STATE_WORDS, duration, escaped, moment, percent, type State } from './wording';

const HISTORY_MS = 90 * 86_400_000;
/** A day is not marked for less doubt than this: one lost packet makes a slot degraded. */
const DEGRADED_SECONDS = 300;

const RING = '<circle cx="10" cy="10" r="8.2"/>';
/** Each state has a shape of its own. */
const SHAPES: Record<State, string> = {
  healthy: `${RING}<path d="m6.4 10.3 2.5 2.5 4.7-5.2"/>`,
  degraded: '<path d="M10 2.2 18.6 17H1.4zM10 8v3.6M10 14.2v.1"/>',
  failing: '<path d="M6.6 1.8h6.8l4.8 4.8v6.8l-4.8 4.8H6.6l-4.8-4.8V6.6zM7.2 7.2l5.6 5.6M12.8 7.2l-5.6 5.6"/>',
  unknown: `${RING}<path d="M7.8 7.9a2.3 2.3 0 1 1 3.3 2.1c-.7.4-1.1.8-1.1 1.4M10 14.1v.1"/>`,
  paused: `${RING}<path d="M8.1 7v6M11.9 7v6"/>`,
};

const icon = (state: State): string => `<svg viewBox="0 0 20 20" aria-hidden="true">${SHAPES[state]}</svg>`;
const label = (state: State, words: string): string => `<span class="state ${state}">${icon(state)}${words}</span>`;

function frame(state: State, headline: string, note: string, content: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Status: ${headline}</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<main>
<header class="${state}">${icon(state)}<div><h1>${headline}</h1><p class="faint">${note}</p></div></header>
${content}
</main>
</html>`;
}

function overall(entries: PublicEntry[], total: number): [State, string] {
  for (const state of ['failing', 'degraded', 'unknown'] as const) {
    const count = entries.filter((entry) => entry.state === state).length;
    if (count === 0) continue;
    const which = count === total ? 'Everything is' : `${count} of ${total} ${count === 1 ? 'is' : 'are'}`;
    return [state, `${which} ${state === 'unknown' ? 'without recent data' : state}`];
  }
  if (entries.every(({ state }) => state === 'paused')) return ['paused', 'Everything is paused'];
  const somePaused = entries.some(({ state }) => state === 'paused');
  return ['healthy', somePaused ? 'Everything active is healthy' : 'Everything is healthy'];
}

function bar(day: UptimeDay): string {
  const { ratio, down_seconds, degraded_seconds, unknown_seconds } = day;
  if (ratio === null && degraded_seconds === 0) return `<i class="none" title="${day.day}: no data"></i>`;
  const look = down_seconds > 0 ? 'down' : degraded_seconds >= DEGRADED_SECONDS || ratio === null ? 'warn' : 'up';
  const parts = Object.entries({ down: down_seconds, degraded: degraded_seconds, 'no data': unknown_seconds })
    .filter(([, seconds]) => seconds > 0)
    .map(([what, seconds]) => `${what} for ${duration(seconds)}`);
  return `<i class="${look}" title="${day.day}: ${[...(ratio === null ? [] : [percent(day)]), ...parts].join(', ')}"></i>`;
}

function strip(days: UptimeDay[]): string {
  const down = days.filter(({ down_seconds }) => down_seconds > 0).length;
  const blank = days.filter(({ ratio }) => ratio === null).length;
  return `<div class="days" role="img" aria-label="Of the last 90 days, ${down} had downtime and ${blank} had no data.">${days.map(bar).join('')}</div>
<p class="row faint" aria-hidden="true"><span><span class="wide">90</span><span class="narrow">30</span> days ago</span><span>Today</span></p>`;
}

function entry({ kind, name, title, state, uptime }: PublicEntry, withStrip: boolean): string {
  const figures = Object.entries(PERIOD_WORDS).map(
    ([period, words]) => `<div><dt>${words}</dt><dd>${percent(uptime[period as UptimePeriod])}</dd></div>`,
  );
  return `<li><div class="row"><h3 dir="auto">${escaped(title)}</h3>${label(state, STATE_WORDS[state])}</div>
${withStrip ? strip(uptime.days) : ''}
<div class="row figures"><dl>${figures.join('')}</dl>
<a class="faint" href="status/${kind}s/${escaped(name)}.svg" aria-label="Badge for ${escaped(title)}">Badge</a></div></li>`;
}

function incidents(entries: PublicEntry[], now: number): string[] {
  const recent = entries
    .flatMap(({ title, state, uptime }) => uptime.incidents.map((incident) => ({ title, state, ...incident })))
    .filter(({ ended_at }) => ended_at === null || Date.parse(ended_at) > now - HISTORY_MS)
    .sort((a, b) => Number(!b.ended_at) - Number(!a.ended_at) || b.started_at.localeCompare(a.started_at));
  if (recent.length === 0) return ['<li class="faint">None in the last 90 days.</li>'];
  return recent.slice(0, STATUS_PAGE_LIMITS.incidentsShown).map(({ title, state, started_at, ended_at }) => {
    const row = (status: string, length: string): string =>
      `<li><div class="row"><h3 dir="auto">${escaped(title)}</h3>${status}</div>
<p class="faint"><time datetime="${started_at}">${moment(started_at)}</time> · ${length}</p></li>`;
    const lasted = duration(Math.max(0, (ended_at ? Date.parse(ended_at) : now) - Date.parse(started_at)) / 1000);
    if (ended_at) return row(label('healthy', 'Resolved'), lasted);
    // Nobody is looking, so nobody knows that it goes on.
    if (state === 'paused') return row(label('paused', 'Paused'), 'its end was not seen');
    return row(label('failing', 'Ongoing'), `${lasted} so far`);
  });
}

function section(heading: string, items: string[]): string {
  return items.length === 0 ? '' : `<section><h2>${heading}</h2><ul class="card">${items.join('\n')}</ul></section>`;
}

const FOOTER = `<footer class="faint"><ul class="key"><li><i></i>Up</li><li><i class="warn"></i>Degraded</li>
<li><i class="down"></i>Had downtime</li><li><i class="none"></i>No data</li></ul>
<p>Time with no data, or with a failure that was not confirmed, counts as neither up nor down. Days are in UTC.</p>
<p>Watched by Midwatch.</p></footer>`;

export function statusPage(entries: PublicEntry[], total: number, now: number): string {
  if (entries.length === 0) {
    return frame(
      'unknown',
      'Nothing is published here',
      'A monitor or runner appears once it has <code>public: true</code>.',
      '',
    );
  }
  const listed = (wanted: PublicEntry['kind']): string[] =>
    entries.flatMap((one, place) => (one.kind === wanted ? [entry(one, place < STATUS_PAGE_LIMITS.strips)] : []));
  const rest = total > entries.length ? ` ${total - entries.length} more are not shown.` : '';
  const sections = [
    section('Services', listed('monitor')),
    section('Jobs', listed('runner')),
    section('Incidents', incidents(entries, now)),
  ];
  return frame(...overall(entries, total), `As of ${moment(now)}.${rest}`, sections.join('\n') + FOOTER);
}

export const UNAVAILABLE_PAGE = frame('unknown', 'The status cannot be read just now', 'Try again shortly.', '');
