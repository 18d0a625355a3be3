import {
  NO_IDS,
  type Fact,
  type Incident,
  type IncidentClass,
  type Read,
  type StreamKind,
  type Track,
} from '#libs/contracts';
import { classOfIncident, incidentId, incidentStream, type IncidentState } from './incident';
import { classOfTrack, trackOf } from './tracks';

interface OfTrack {
  /** The number of its newest incident. */
  ordinal: number;
  /** That incident's cause has not cleared, though a person may have resolved it. */
  live: boolean;
  paged_at?: string;
  /** The incident with the runbook entry that was last completed. */
  entry?: string;
}

/** An index of one subject's incidents. It is all that a healthy runner's success has to read. */
interface Trouble {
  /** The position of the newest event that was counted, so that a redelivery counts nothing twice. */
  cause: number;
  streak: number;
  classes: Partial<Record<Track, OfTrack>>;
  /** The time of the newest `budget.spent`. It is here before the completion that it follows is judged. */
  spent_at?: string;
  /** Its timer, and the position of the newest event that set it. */
  recheck?: { cause: number; due_at: string | null };
}

function idsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'incident.opened':
    case 'incident.repeated':
    case 'incident.resolved':
    case 'incident.cleared':
    case 'incident.documented':
    case 'incident.recheck_planned':
    case 'incident.rechecked':
    case 'budget.spent':
      return [event.subject];
    case 'incident.announced':
      return event.data.paging.turn ? [event.subject] : NO_IDS;
    default:
      return NO_IDS;
  }
}

function changed(trouble: Trouble, track: Track, changes: Partial<OfTrack>): Trouble {
  const ofTrack = { ordinal: 0, live: false, ...trouble.classes[track], ...changes };
  return { ...trouble, classes: { ...trouble.classes, [track]: ofTrack } };
}

function tracksOf({ classes }: Trouble, name: IncidentClass): [Track, OfTrack][] {
  return (Object.entries(classes) as [Track, OfTrack][]).filter(([track]) => classOfTrack(track) === name);
}

/** The tracks of one class count their incidents together. */
export function nextOrdinal(trouble: Trouble, name: IncidentClass): number {
  return Math.max(0, ...tracksOf(trouble, name).map(([, { ordinal }]) => ordinal)) + 1;
}

function changedFor(trouble: Trouble, incident: Incident, changes: Partial<OfTrack>): Trouble {
  const { incident_id, subject, class: name } = incident;
  const found = tracksOf(trouble, name).find(([, { ordinal }]) => incidentId(subject, name, ordinal) === incident_id);
  return found ? changed(trouble, found[0], changes) : trouble;
}

function counted(trouble: Trouble, { cause = 0, streak = trouble.streak }: Partial<Trouble>): Trouble {
  return { ...trouble, cause: Math.max(cause, trouble.cause), streak };
}

function evolve(trouble: Trouble, event: Fact): Trouble {
  switch (event.type) {
    case 'incident.opened': {
      const { incident, verdict } = event.data;
      const ordinal = nextOrdinal(trouble, incident.class);
      return changed(counted(trouble, event.data), trackOf(verdict.row, incident.dependency), { ordinal, live: true });
    }
    case 'incident.repeated':
      return counted(trouble, event.data);
    case 'incident.resolved':
      return changedFor(counted(trouble, event.data), event.data.incident, { live: event.data.by !== undefined });
    case 'incident.cleared': {
      const { classes, ...counts } = event.data;
      return classes.reduce((rest, name) => changed(rest, name, { live: false }), counted(trouble, counts));
    }
    case 'incident.announced':
      return changedFor(trouble, event.data.incident, { paged_at: event.data.paging.turn?.paged_at });
    case 'incident.documented': {
      const { incident_id, fix, prevention } = event.data;
      return fix && prevention ? changed(trouble, classOfIncident(incident_id), { entry: incident_id }) : trouble;
    }
    case 'incident.recheck_planned':
      return { ...trouble, recheck: event.data };
    case 'incident.rechecked':
      return { ...trouble, recheck: { cause: trouble.recheck?.cause ?? 0, due_at: null } };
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
  dueAt: ({ recheck }) => recheck?.due_at ?? null,
};

/** A subject's incidents whose causes have not cleared, of these tracks or of all. */
export function liveIncidents(read: Read, subject: string, among?: readonly Track[]): IncidentState[] {
  const { classes } = read(troubleStream, subject);
  return (among ?? (Object.keys(classes) as Track[])).flatMap((track) => {
    const ofTrack = classes[track];
    return (ofTrack?.live && read(incidentStream, incidentId(subject, classOfTrack(track), ofTrack.ordinal))) || [];
  });
}
