import { NO_IDS, type Incident, type LoggedEvent } from '#libs/contracts';
import type { Projection } from '../projection';

/** Each of an incident's events carries it whole. */
function incidentIn(event: LoggedEvent): Incident | null {
  return event.type.startsWith('incident.') && 'incident' in event.data ? event.data.incident : null;
}

export const incidents: Projection<Incident> = {
  name: 'incidents',
  initial: null,
  idsOf(event) {
    const incident = incidentIn(event);
    return incident ? [incident.incident_id] : NO_IDS;
  },
  evolve: (_, event) => incidentIn(event),
};
