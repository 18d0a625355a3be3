// When an incident that would page only logs, because another pages in its place.
import type { NewEvent, Read, Verdict } from '#libs/contracts';
import { QUIET_HOURS, holdOn } from './holds';
import { incidentStream, isResolved, type IncidentState } from './incident';
import { readSubject } from './subject';
import { LOOP_TRACKS, classOf } from './tracks';
import { liveIncidents } from './trouble';

export const MOST_AFFECTED = 100;

/** A verdict that pages, unless someone is paged for the same trouble already. */
export function unlessMuted(read: Read, subject: string, verdict: Verdict, now: Date): Verdict {
  const beside = pagingSibling(read, subject, verdict);
  if (beside) return { ...verdict, page: false, beside, rule: `One broken loop is one page, and ${beside} has it.` };
  const behind = blockingIncident(read, subject, verdict, now);
  if (behind === undefined) return verdict;
  return { ...verdict, page: false, behind, rule: `It only logs while ${behind}, which it depends on, is open.` };
}

/** A stale input stops no run that has started, so it says nothing about one that fails. */
function pagingSibling(read: Read, subject: string, { row }: Verdict): string | undefined {
  if (!LOOP_TRACKS.includes(classOf(row))) return undefined;
  return liveIncidents(read, subject, ['state', ...LOOP_TRACKS]).find((other) => {
    if (isResolved(other) || !other.verdict.page || other.verdict.row === 'stale_input') return false;
    // A model or a store that is down is news to someone who was paged for failing runs.
    return row !== 'core_not_ready' || other.verdict.row === row;
  })?.incident.incident_id;
}

/** The id of the open incident that pages for something that a subject depends on, however far up the chain. */
function blockingIncident(read: Read, subject: string, verdict: Verdict, now: Date): string | undefined {
  return (readSubject(read, subject)?.depends_on ?? [])
    .flatMap((name) => liveIncidents(read, name))
    .filter((state) => !isResolved(state))
    .flatMap((state) => (state.verdict.behind ? (read(incidentStream, state.verdict.behind) ?? []) : state))
    .find((state) => state.incident.subject !== subject && blocks(read, state, verdict, now))?.incident.incident_id;
}

/** Someone was paged for it, or will be as soon as anyone could be for its dependant. */
export function blocks(read: Read, blocker: IncidentState, { row }: Verdict, now: Date): boolean {
  const { incident, verdict, snoozed_until } = blocker;
  if (isResolved(blocker)) return false;
  if (incident.paged) return true;
  if (!verdict.page || incident.status !== 'open') return false;
  if (snoozed_until !== null && Date.parse(snoozed_until) > now.getTime()) return false;
  const hold = holdOn(read, incident, now);
  // A state error does not wait for quiet hours, so it does not wait behind a page that does.
  return hold === undefined || (hold.by === QUIET_HOURS && classOf(row) !== 'state');
}

/** Names a dependant in the incident that it logs behind. */
export function widen(read: Read, incident_id: string | undefined, dependant: string): NewEvent[] {
  const incident = incident_id === undefined ? undefined : read(incidentStream, incident_id)?.incident;
  const affected = incident?.affected ?? [];
  if (!incident || affected.includes(dependant) || affected.length >= MOST_AFFECTED) return [];
  const data = { incident: { ...incident, affected: [...affected, dependant] } };
  return [{ type: 'incident.widened', subject: incident.subject, data }];
}
