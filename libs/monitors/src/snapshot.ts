import type { MonitorStanding } from './monitor';
import type { Rules } from './rules';

/** By its rules, how a healthy monitor's snapshot starts. That is over half of it, and never changes. */
const starts = new WeakMap<Rules, string>();

/** What `JSON.stringify` gives, and much sooner while all is well. Marks have nothing to escape. */
export function snapshotOf(monitor: MonitorStanding): string {
  const { status, state, history, older, outages, known, doubt } = monitor;
  const isCalm = status === 'active' && state === 'healthy' && older.length + known.length === 0 && !doubt;
  if (!isCalm || history?.failing !== 0 || history.down !== null || history.tail.length === 0)
    return JSON.stringify(monitor);
  const { rules, passing, closed, last, tail } = history;
  let start = starts.get(rules);
  if (start === undefined) {
    start = JSON.stringify({ status, state, history: { rules, failing: 0, passing: 0 } }).slice(0, -'0}}'.length);
    starts.set(rules, start);
  }
  return (
    `${start}${passing},"down":null,"closed":${closed},"last":"${last}","tail":["${tail.join('","')}` +
    `"]},"older":[],"outages":${outages},"known":[],"doubt":null}`
  );
}
