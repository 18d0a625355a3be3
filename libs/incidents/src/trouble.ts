import { NO_IDS, type Fact, type IncidentClass, type Read, type StreamKind } from '#libs/contracts';
import { classOfIncident, incidentId, incidentStream, type IncidentState } from './incident';

interface OfClass {
  /** The number of its newest incident. */
  ordinal: number;
  /** That incident's cause has not cleared, though a person may have resolved it. */
  live: boolean;
  paged_at?: string;
  /** The incident with the runbook entry that was last completed. */
  entry?: string;
}

/** An index of one subject's incidents. It is all that a healthy runner's success has to read. */
export interface Trouble {
  /** The position of the newest event that was counted, so that a redelivery counts nothing twice. */
  cause: number;
  streak: number;
  classes: Partial<Record<IncidentClass, OfClass>>;
  /** The time of the newest `budget.spent`. It is here before the completion that it follows is judged. */
  spent_at?: string;
}

function idsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'incident.opened':
    case 'incident.repeated':
    case 'incident.resolved':
    case 'incident.cleared':
    case 'incident.documented':
    case 'budget.spent':
      return [event.subject];
    case 'incident.announced':
      return event.data.paging.turn ? [event.subject] : NO_IDS;
    default:
      return NO_IDS;
  }
}

function changed(trouble: Trouble, name: IncidentClass, changes: Partial<OfClass>): Trouble {
  const ofClass = { ordinal: 0, live: false, ...trouble.classes[name], ...changes };
  return { ...trouble, classes: { ...trouble.classes, [name]: ofClass } };
}

function counted(trouble: Trouble, { cause = 0, streak = trouble.streak }: Partial<Trouble>): Trouble {
  return { ...trouble, cause: Math.max(cause, trouble.cause), streak };
}

function evolve(trouble: Trouble, event: Fact): Trouble {
  switch (event.type) {
    case 'incident.opened': {
      const name = event.data.incident.class;
      const ordinal = (trouble.classes[name]?.ordinal ?? 0) + 1;
      return changed(counted(trouble, event.data), name, { ordinal, live: true });
    }
    case 'incident.repeated':
      return counted(trouble, event.data);
    case 'incident.resolved':
      return changed(counted(trouble, event.data), event.data.incident.class, { live: event.data.by !== undefined });
    case 'incident.cleared': {
      const { classes, ...counts } = event.data;
      return classes.reduce((rest, name) => changed(rest, name, { live: false }), counted(trouble, counts));
    }
    case 'incident.announced':
      return changed(trouble, event.data.incident.class, { paged_at: event.data.paging.turn?.paged_at });
    case 'incident.documented': {
      const { incident_id, fix, prevention } = event.data;
      return fix && prevention ? changed(trouble, classOfIncident(incident_id), { entry: incident_id }) : trouble;
    }
    case 'budget.spent':
      return { ...trouble, spent_at: event.time };
    default:
      return trouble;
  }
}

export const troubleStream: StreamKind<Trouble> = {
  name: 'trouble',
  initial: { cause: 0, streak: 0, classes: {} },
  idsOf,
  evolve,
};

/** A subject's incidents whose causes have not cleared, of these classes or of all. */
export function liveIncidents(read: Read, subject: string, among?: readonly IncidentClass[]): IncidentState[] {
  const { classes } = read(troubleStream, subject);
  return (among ?? (Object.keys(classes) as IncidentClass[])).flatMap((name) => {
    const ofClass = classes[name];
    return (ofClass?.live && read(incidentStream, incidentId(subject, name, ofClass.ordinal))) || [];
  });
}
