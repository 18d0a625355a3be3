import { createHash } from 'node:crypto';

export const STYLE = `
:root { color-scheme: light dark; --page: #f6f6f3; --card: #fff; --ink: #1b1d21; --faint: #5a5f69; --line: #e0e1dd;
  --healthy: #1a7f4b; --degraded: #8f5e00; --failing: #c5302a; --up: #46b07a; --warn: #e3a62b; --none: #cfd1cd; }
@media (prefers-color-scheme: dark) {
  :root { --page: #121417; --card: #1c1f24; --ink: #e9eaec; --faint: #a3a9b3; --line: #30353c;
    --healthy: #6fd39b; --degraded: #f0bf5c; --failing: #ff8b82; --up: #3a9d6a; --warn: #d9a032; --none: #454b54; }
}
* { box-sizing: border-box; margin: 0; padding: 0; }
body { background: var(--page); color: var(--ink); font: 1rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 56rem; margin: 0 auto; padding: clamp(1rem, 4vw, 3rem) 1rem 2.5rem; }
a { color: inherit; }
ul { list-style: none; }
h1 { font-size: clamp(1.25rem, 4.5vw, 1.75rem); line-height: 1.25; letter-spacing: -0.01em; }
h2 { margin: 2rem 0.25rem 0.625rem; color: var(--faint); font-size: 0.8125rem; letter-spacing: 0.06em; text-transform: uppercase; }
h3 { font-size: 1rem; font-weight: 600; }
.healthy { --tone: var(--healthy); } .degraded { --tone: var(--degraded); } .failing { --tone: var(--failing); }
.unknown, .paused { --tone: var(--faint); }
svg { flex: none; width: 1.125rem; height: 1.125rem; fill: none; stroke: var(--tone); stroke-width: 1.8;
  stroke-linecap: round; stroke-linejoin: round; }
header { display: flex; gap: 1rem; align-items: center; padding: clamp(1rem, 3vw, 1.5rem); border-radius: 0.75rem;
  border: 1px solid color-mix(in srgb, var(--tone) 35%, var(--card)); background: color-mix(in srgb, var(--tone) 9%, var(--card)); }
header svg { width: 2.5rem; height: 2.5rem; stroke-width: 1.5; }
.card { border: 1px solid var(--line); border-radius: 0.75rem; background: var(--card); }
.card > li { padding: 1rem clamp(1rem, 3vw, 1.5rem); }
.card > li + li { border-top: 1px solid var(--line); }
.row { display: flex; justify-content: space-between; align-items: start; gap: 1rem; }
.state { display: flex; flex: none; gap: 0.375rem; align-items: center; min-height: 1.45rem; color: var(--tone);
  font-size: 0.875rem; font-weight: 600; }
.faint, dt { color: var(--faint); font-size: 0.8125rem; }
.days { display: flex; align-items: end; gap: 3px; height: 1.75rem; margin: 0.625rem 0 0.25rem; }
.days i, .key i { flex: 1; height: 100%; border-radius: 2px; background: var(--up); forced-color-adjust: none; }
.days i.warn, .key i.warn { height: 70%; background: var(--warn); }
.days i.down, .key i.down { background: repeating-linear-gradient(135deg, var(--failing) 0 4px, var(--card) 4px 5.5px); }
.days i.none, .key i.none { height: 22%; background: var(--none); }
.figures { align-items: end; margin-top: 0.5rem; }
dl { display: flex; gap: clamp(1.25rem, 5vw, 2.5rem); }
dd { font-size: 0.9375rem; font-weight: 600; font-variant-numeric: tabular-nums; }
dl, .figures a { white-space: nowrap; }
footer { display: grid; gap: 0.625rem; margin: 1.75rem 0.25rem 0; }
.key { display: flex; flex-wrap: wrap; gap: 0.5rem 1.25rem; }
.key li { display: flex; align-items: end; gap: 0.375rem; height: 1.125rem; line-height: 1; }
.key i { flex: none; width: 0.5rem; }
.narrow { display: none; }
@media (max-width: 40rem) { .days i:nth-child(-n + 60), .wide { display: none; } .narrow { display: inline; } }
`;

/** The page has no script, and loads nothing. It may be framed, as it has nothing to press. */
export const PAGE_POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'img-src data:',
  "base-uri 'none'",
].join('; ');
