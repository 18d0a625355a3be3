// The page behind a page's link. It has no script and loads nothing, so it works in any phone's browser.
import { createHash } from 'node:crypto';
import { cut } from '#libs/contracts';
import { SNOOZE_HOURS, type IncidentState } from '#libs/incidents';

const MOST_SHOWN = 20;
const SYMPTOM_CHARS = 600;

const STYLE = `
:root { color-scheme: light dark; --page: #f5f5f2; --card: #fff; --ink: #1b1d21; --faint: #5a5f69; --line: #d5d6d2;
  --alarm: #b3261e; --calm: #17663a; --action: #1d4ed8; --on-action: #fff; }
@media (prefers-color-scheme: dark) {
  :root { --page: #121417; --card: #1c1f24; --ink: #e9eaec; --faint: #a3a9b3; --line: #383d45;
    --alarm: #ff9a90; --calm: #7fd8a2; --action: #9db9ff; --on-action: #10182b; }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 1rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 32rem; margin: 0 auto; padding: 1.5rem 1rem; }
h1 { margin: 0.25rem 0 1rem; font-size: 1.5rem; }
h2 { margin: 0; font-size: 1.125rem; }
p { margin: 0.375rem 0 0; }
article { margin-top: 0.75rem; padding: 1rem; border: 1px solid var(--line); border-radius: 0.5rem; background: var(--card); }
form { display: grid; gap: 0.75rem; margin-bottom: 1.25rem; }
button { min-height: 3.25rem; border: 2px solid var(--action); border-radius: 0.5rem; background: none;
  color: var(--action); font: inherit; font-weight: 600; cursor: pointer; }
button:first-child { background: var(--action); color: var(--on-action); }
.faint { color: var(--faint); font-size: 0.875rem; }
.alarm { color: var(--alarm); font-weight: 600; }
.calm { color: var(--calm); font-weight: 600; }
`;

export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': [
    "default-src 'none'",
    `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  // Its address is a secret.
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
  'x-robots-tag': 'noindex',
  'x-content-type-options': 'nosniff',
};

const BUTTONS = `<form method="post">
<button name="answer" value="acknowledge">Acknowledge</button>
<button name="answer" value="snooze">Snooze for ${SNOOZE_HOURS} hours</button>
</form>`;

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function page(title: string, content: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)} · Midwatch</title>
<style>${STYLE}</style>
<main><p class="faint">Midwatch</p><h1>${escaped(title)}</h1>${content}</main>
</html>`;
}

export function messagePage(title: string, message: string): string {
  return page(title, `<p>${escaped(message)}</p>`);
}

function utc(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
}

type Standing = 'Needs an answer' | 'Snoozed' | 'Acknowledged' | 'Resolved';

function standingOf({ incident, snoozed_until }: IncidentState, now: Date): Standing {
  if (incident.status !== 'open') return incident.status === 'resolved' ? 'Resolved' : 'Acknowledged';
  return snoozed_until !== null && Date.parse(snoozed_until) > now.getTime() ? 'Snoozed' : 'Needs an answer';
}

function card(state: IncidentState, now: Date): string {
  const { incident, snoozed_until, ending } = state;
  const standing = standingOf(state, now);
  const status = {
    'Needs an answer': 'Open. It pages until someone acknowledges it.',
    Snoozed: `It pages again after ${utc(snoozed_until ?? '')}.`,
    Acknowledged: 'It is still open, and pages no more.',
    Resolved: `Resolved by ${ending}.`,
  }[standing];
  return `<article>
<h2>${escaped(incident.subject)}: ${incident.class}</h2>
<p class="${incident.status === 'open' ? 'alarm' : 'calm'}">${escaped(status)}</p>
<p>${escaped(cut(incident.symptom, SYMPTOM_CHARS))}</p>
<p class="faint">Since ${utc(incident.opened_at)}<br><code>midwatch why ${escaped(incident.incident_id)}</code></p>
</article>`;
}

export function ackPage(incidents: IncidentState[], now: Date): string {
  const standings = new Set(incidents.map((state) => standingOf(state, now)));
  const title =
    (['Needs an answer', 'Snoozed', 'Acknowledged'] as const).find((one) => standings.has(one)) ?? 'Resolved';
  const buttons = incidents.some(({ incident }) => incident.status === 'open') ? BUTTONS : '';
  const cards = incidents.slice(0, MOST_SHOWN).map((state) => card(state, now));
  const rest = incidents.length > MOST_SHOWN ? `<p>And ${incidents.length - MOST_SHOWN} more.</p>` : '';
  return page(
    incidents.length > 1 ? `${title}: ${incidents.length} incidents` : title,
    buttons + cards.join('') + rest,
  );
}
