// Compares a monitor's evidence with what the log has said, and gives the events that close the gap.
import { INSTALLATION, type MonitorState, type NewEvent, type ProbeAttempt, type Read } from '#libs/contracts';
import { downtimeStream } from '#libs/pings';
import { readingOf, type History, type Outage } from './history';
import { closedThrough, expiryOf, isBlind, monitorStream, type MonitorStanding } from './monitor';
import { startOf } from './rules';
import { iso } from './time';
import { describeReading, describeSlot } from './wording';

interface Change {
  state: MonitorState;
  reason: string;
  since: number;
  excused?: true;
}

export function stateChange(name: string, previous: MonitorState, { since, ...change }: Change): NewEvent[] {
  if (change.state === previous) return [];
  const data = { monitor: name, previous, since: iso(since), ...change };
  return [{ type: 'monitor.state_changed', subject: name, data }];
}

export function sighting(name: string, monitor: MonitorStanding): NewEvent[] {
  return isBlind(monitor) ? [{ type: 'monitor.sighted', subject: name, data: { monitor: name } }] : [];
}

export function resolution(name: string, outage: number, ended: number): NewEvent {
  return { type: 'outage.resolved', subject: name, data: { monitor: name, outage, ended_at: iso(ended) } };
}

/** What follows from `arrivals`, which `monitor` already holds. */
export function afterArrivals(
  name: string,
  monitor: MonitorStanding,
  arrivals: ProbeAttempt[],
  now: number,
): NewEvent[] {
  const { history } = monitor;
  if (!history) return [];
  const reading = readingOf(history);
  const { state, outages } = reading;
  const events = outages.length === 0 ? [] : outageEvents(name, monitor, outages, arrivals);
  if (state === monitor.state) return events;
  const reason = describeReading(history.rules, reading, false, arrivals);
  const sighted = state === 'healthy' || state === 'failing' ? sighting(name, monitor) : [];
  return [...events, ...stateChange(name, monitor.state, { state, reason, since: now }), ...sighted];
}

function outageEvents(name: string, monitor: MonitorStanding, outages: Outage[], arrivals: ProbeAttempt[]): NewEvent[] {
  const { rules, closed, tail } = monitor.history as History;
  const events: NewEvent[] = [];
  let count = monitor.outages;
  for (const { from, confirmed, until } of outages) {
    const known = monitor.known.find(({ slot }) => slot >= from && slot < (until ?? Infinity));
    const outage = known?.outage ?? ++count;
    if (!known) {
      const symptom = describeSlot(rules, tail[confirmed - closed] ?? '', false, arrivals);
      const data = { monitor: name, outage, slot: confirmed, started_at: iso(startOf(rules, from)), symptom };
      events.push({ type: 'outage.opened', subject: name, data: until === null ? data : { ...data, over: true } });
    }
    if (until !== null && !known?.resolved) events.push(resolution(name, outage, startOf(rules, until)));
  }
  return events;
}

/** For how long, between two times, no ingest replica was at work. */
function downtimeIn(read: Read, from: number, until: number): number {
  return read(downtimeStream, INSTALLATION).reduce(
    (sum, down) => sum + Math.max(0, Math.min(down.until, until) - Math.max(down.from, from)),
    0,
  );
}

/** The change to `unknown`, if the monitor's evidence has expired. */
export function expiry(read: Read, name: string, monitor: MonitorStanding, now: number): NewEvent[] {
  const since = expiryOf(monitor);
  if (since > now) return [];
  const history = closedThrough(monitor, since).history as History;
  const { rules } = history;
  const change: Change =
    downtimeIn(read, since - rules.window, since) > 0
      ? { state: 'unknown', since, reason: 'Midwatch itself was down, and could take no attempts', excused: true }
      : { state: 'unknown', since, reason: describeReading(rules, readingOf(history), true, []) };
  return stateChange(name, monitor.state, change);
}

function blindness(read: Read, name: string, monitor: MonitorStanding, now: number): NewEvent[] {
  const { doubt, history } = closedThrough(monitor, now);
  if (!history || !doubt || doubt.until === null || doubt.until > now) return [];
  const { rules } = history;
  const until = doubt.since + rules.blind + downtimeIn(read, doubt.since, now);
  if (until > now) return [{ type: 'monitor.excused', subject: name, data: { monitor: name, until: iso(until) } }];
  const reading = readingOf(history);
  const symptom = `${reading.state} since ${iso(doubt.since)}: ${describeReading(rules, reading, true, [])}`;
  return [{ type: 'monitor.blinded', subject: name, data: { monitor: name, symptom } }];
}

/** Acts on a monitor's timer: a window that closed with no verdict, or `blind_after`. */
export function passTime(read: Read, { monitor: name }: { monitor: string }, now: Date): NewEvent[] {
  const monitor = read(monitorStream, name);
  const time = now.getTime();
  return [...expiry(read, name, monitor, time), ...blindness(read, name, monitor, time)];
}
