import {
  NO_IDS,
  Refusal,
  type Fact,
  type Incident,
  type IncidentClass,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';

/** The incidents of one subject and class. At most the newest is open. */
export interface IncidentState {
  ordinal: number;
  open: Incident | null;
  /** How many runs the open incident has seen fail. */
  failures: number;
  /** The position of the newest completion that was counted, so that a redelivery counts nothing twice. */
  cause: number;
}

export function incidentKey(subject: string, incidentClass: IncidentClass): string {
  return `${subject}.${incidentClass}`;
}

function idsOf(event: Fact): readonly string[] {
  if (!event.type.startsWith('incident.') || !('incident' in event.data) || !event.data.incident) return NO_IDS;
  return [incidentKey(event.subject, event.data.incident.class)];
}

function evolve(state: IncidentState, event: Fact): IncidentState {
  switch (event.type) {
    case 'incident.opened':
      return { ordinal: state.ordinal + 1, open: event.data.incident, failures: 1, cause: event.data.cause };
    case 'incident.repeated':
      return { ...state, open: event.data.incident, failures: state.failures + 1, cause: event.data.cause };
    case 'incident.paged':
    case 'incident.acknowledged':
      return { ...state, open: event.data.incident };
    case 'incident.resolved':
      return { ...state, open: null, failures: 0, cause: event.data.cause ?? state.cause };
    default:
      return state;
  }
}

export const incidentStream: StreamKind<IncidentState> = {
  name: 'incident',
  initial: { ordinal: 0, open: null, failures: 0, cause: 0 },
  idsOf,
  evolve,
};

export function isStillOpen(read: Read, incident: Incident): boolean {
  return read(incidentStream, incidentKey(incident.subject, incident.class)).open?.incident_id === incident.incident_id;
}

export interface ByHand {
  incident_id: string;
  by: string;
}

export function acknowledgeIncident(read: Read, { incident_id, by }: ByHand): NewEvent[] {
  const open = readOpen(read, incident_id);
  if (!open) throw new Refusal('conflict', `${incident_id} is resolved already.`);
  if (open.status === 'acknowledged') return [];
  return [
    {
      type: 'incident.acknowledged',
      subject: open.subject,
      data: { incident: { ...open, status: 'acknowledged' }, by },
    },
  ];
}

export function resolveIncident(read: Read, { incident_id, by }: ByHand, now: Date): NewEvent[] {
  const open = readOpen(read, incident_id);
  return open ? [resolution(open, { by }, now)] : [];
}

export function resolution(open: Incident, why: { by: string } | { cause: number }, now: Date): NewEvent {
  const incident: Incident = { ...open, status: 'resolved', resolved_at: now.toISOString() };
  return { type: 'incident.resolved', subject: open.subject, data: { incident, ...why } };
}

/** The incident with this id while it is open, and null once it is resolved. */
function readOpen(read: Read, id: string): Incident | null {
  const [, key, ordinal] = /^([\w-]+\.\w+)\.([1-9]\d*)$/.exec(id) ?? [];
  const state = key === undefined ? incidentStream.initial : read(incidentStream, key);
  if (!(Number(ordinal) <= state.ordinal)) {
    throw new Refusal('not_found', `There is no incident ${JSON.stringify(id)}. \`midwatch incidents\` lists them.`);
  }
  return state.open?.incident_id === id ? state.open : null;
}
