import type { MonitorStanding } from './monitor';
import type { Rules } from './rules';

/** A revision's rules are half of a snapshot, and never change. */
const printed = new WeakMap<Rules, string>();

/** What `JSON.stringify` gives, in a fraction of its time. Marks and states have nothing to escape. */
export function snapshotOf(monitor: MonitorStanding): string {
  const { status, state, history, older, outages, known, doubt } = monitor;
  if (!history || history.tail.length === 0 || older.length > 0 || known.length > 0 || doubt)
    return JSON.stringify(monitor);
  const { rules, failing, passing, down, closed, last, tail } = history;
  let json = printed.get(rules);
  if (json === undefined) printed.set(rules, (json = JSON.stringify(rules)));
  return (
    `{"status":"${status}","state":"${state}","history":{"rules":${json},"failing":${failing},"passing":${passing},` +
    `"down":${down},"closed":${closed},"last":"${last}","tail":["${tail.join('","')}"]},` +
    `"older":[],"outages":${outages},"known":[],"doubt":null}`
  );
}
