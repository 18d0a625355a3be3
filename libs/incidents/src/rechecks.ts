// A monitor reports an outage once, where a runner fails again and again. A timer stands in for its next failure.
import type { LoggedEvent, NewEvent, Read, Track } from '#libs/contracts';
import { monitorStream } from '#libs/monitors';
import { inTurn } from './in-turn';
import { isResolved, resolved, type IncidentState } from './incident';
import { raise } from './judge';
import { readMonitor } from './subject';
import { liveIncidents, troubleStream } from './trouble';

/** For a prober to hand in what it saw. */
const REPORTING_MS = 3000;

/** Sets the timer for when a target that is well again will have shown it. */
export function planRecheck(read: Read, monitor: string, cause: number, now: Date): NewEvent[] {
  const definition = readMonitor(read, monitor)?.definition;
  if (!definition || (read(troubleStream, monitor).recheck?.cause ?? 0) >= cause) return [];
  if (!liveIncidents(read, monitor).some(wakesNobody)) return [];
  const waitMs = definition.recover * definition.interval * 1000 + REPORTING_MS;
  const due_at = new Date(now.getTime() + waitMs).toISOString();
  return [{ type: 'incident.recheck_planned', subject: monitor, data: { cause, due_at } }];
}

/** For a monitor's incident that a person has resolved. */
export function recheckResolved(
  read: Read,
  { subject, position, data }: LoggedEvent<'incident.resolved'>,
  now: Date,
): NewEvent[] {
  return data.by === undefined ? [] : planRecheck(read, subject, position, now);
}

/** What is still true opens again if it was resolved by hand, and pages if it only logged behind a dependency. */
export function recheckMonitor(read: Read, monitor: string, now: Date): NewEvent[] {
  const { recheck, cause } = read(troubleStream, monitor);
  if (!recheck?.due_at || Date.parse(recheck.due_at) > now.getTime()) return [];
  const { status, state } = read(monitorStream, monitor);
  const tracks: Track[] = state === 'failing' ? ['monitor', 'blind'] : ['blind'];
  const unheard = status === 'active' ? liveIncidents(read, monitor, tracks).filter(wakesNobody) : [];
  const events = inTurn(read, unheard, now, (ahead, { verdict: { row }, incident: { symptom, outage } }) =>
    raise(ahead, monitor, cause, { row, symptom, outage, run_id: null, lasting: true }, now),
  );
  return [...events, { type: 'incident.rechecked', subject: monitor, data: {} }];
}

/** A pause resolves a monitor's incidents as a person would, so what is still true after the resume opens again. */
export function judgePause(read: Read, { subject, data }: LoggedEvent<'monitor.paused'>, now: Date): NewEvent[] {
  if (!readMonitor(read, subject)?.paused) return [];
  return liveIncidents(read, subject)
    .filter((state) => !isResolved(state))
    .map(({ incident }) => {
      const ending = { incident: resolved(incident, now), by: data.by, how: `${data.by}, who paused it` };
      return { type: 'incident.resolved', subject, data: ending };
    });
}

function wakesNobody(state: IncidentState): boolean {
  return isResolved(state) || state.verdict.behind !== undefined;
}
