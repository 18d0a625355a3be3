import type { IncidentClass, NewEvent, Read, RunnerDefinition } from '#libs/contracts';
import { incidentStream, isResolved } from './incident';
import { liveIncidents } from './trouble';

const MOST_AFFECTED = 100;

/** The id of the open incident that pages for something that a runner depends on, however far up the chain. */
export function blockingIncident(
  read: Read,
  definition: RunnerDefinition | undefined,
  incidentClass: IncidentClass,
): string | undefined {
  return (definition?.depends_on ?? [])
    .flatMap((name) => liveIncidents(read, name))
    .filter((state) => !isResolved(state))
    .flatMap((state) => (state.verdict.behind ? (read(incidentStream, state.verdict.behind) ?? []) : state))
    .filter((state) => !isResolved(state) && state.incident.subject !== definition?.runner)
    .find(({ verdict, incident }) => {
      // A state error does not wait for quiet hours, so it does not wait behind a page that does.
      return incidentClass === 'state' ? incident.paged : verdict.page;
    })?.incident.incident_id;
}

/** Names a dependant in the incident that it logs behind. */
export function widen(read: Read, incident_id: string | undefined, dependant: string): NewEvent[] {
  const incident = incident_id === undefined ? undefined : read(incidentStream, incident_id)?.incident;
  const affected = incident?.affected ?? [];
  if (!incident || affected.includes(dependant) || affected.length >= MOST_AFFECTED) return [];
  const data = { incident: { ...incident, affected: [...affected, dependant] } };
  return [{ type: 'incident.widened', subject: incident.subject, data }];
}
