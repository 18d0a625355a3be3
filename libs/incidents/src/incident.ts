import {
  NO_IDS,
  Refusal,
  cut,
  type Fact,
  type Incident,
  type IncidentClass,
  type Moment,
  type Paging,
  type Read,
  type StreamKind,
  type Verdict,
  type Why,
} from '#libs/contracts';
import { withMoment } from './moments';

const EVIDENCE_KEPT = 20;
const EVIDENCE_CHARS = 500;
const NOTICES_KEPT = 50;
const INCIDENT_ID = /^([\w-]{1,63})\.([a-z_]{1,20})\.[1-9]\d{0,14}$/;

/** All that is known of one incident. Its timer is when someone must next be told of it. */
export interface IncidentState {
  incident: Incident;
  verdict: Verdict;
  lasting: boolean;
  /** The position of the event that opened it. */
  cause: number;
  /** The first, and the newest. */
  evidence: Why['evidence'];
  notices: Omit<Why['notices'][number], 'outcome' | 'detail'>[];
  /** Its timeline, less the evidence and the notices. */
  moments?: Moment[];
  paging: Paging;
  snoozed_until: string | null;
  /** Who or what resolved it. */
  ending: string | null;
  fix: string | null;
  prevention: string | null;
  traceparent: string;
}

export function incidentId(subject: string, incidentClass: IncidentClass, ordinal: number): string {
  return `${subject}.${incidentClass}.${ordinal}`;
}

function isIncidentId(id: string): boolean {
  return INCIDENT_ID.test(id);
}

export function classOfIncident(id: string): IncidentClass {
  return INCIDENT_ID.exec(id)?.[2] as IncidentClass;
}

function idsOf(event: Fact): readonly string[] {
  if (event.type === 'incident.documented') return [event.data.incident_id];
  return 'incident' in event.data && event.data.incident ? [event.data.incident.incident_id] : NO_IDS;
}

function evidenceOf({ time, data }: Fact<'incident.opened' | 'incident.repeated'>): Why['evidence'][number] {
  return { at: time, run_id: data.seen.run_id, symptom: cut(data.seen.symptom, EVIDENCE_CHARS) };
}

function opened(event: Fact<'incident.opened'>): IncidentState {
  const { incident, verdict, lasting, cause } = event.data;
  return {
    incident,
    verdict,
    lasting,
    cause,
    evidence: [evidenceOf(event)],
    notices: [],
    paging: { logged: false, round: 0, turn: null, told: [], held_by: null, closed: false, due_at: event.time },
    snoozed_until: null,
    ending: null,
    fix: null,
    prevention: null,
    traceparent: event.traceparent,
  };
}

function repeated(state: IncidentState, event: Fact<'incident.repeated'>): IncidentState {
  const { incident, verdict, lasting, raised, seen } = event.data;
  // A state error and the freeze that follows it are one piece of evidence.
  const known = seen.run_id !== null && seen.run_id === state.evidence.at(-1)?.run_id;
  const all = known ? state.evidence : [...state.evidence, evidenceOf(event)];
  const evidence = all.length > EVIDENCE_KEPT ? all.toSpliced(1, 1) : all;
  const joined = { ...state, incident, verdict, lasting, evidence };
  if (!raised) return joined;
  return { ...joined, snoozed_until: null, paging: { ...state.paging, turn: null, due_at: event.time } };
}

function evolve(state: IncidentState | null, event: Fact): IncidentState | null {
  if (event.type === 'incident.opened') return opened(event);
  if (!state) return null;
  const dueNow = { ...state.paging, due_at: event.time };
  switch (event.type) {
    case 'incident.repeated':
      return repeated(state, event);
    case 'incident.paged':
    case 'incident.widened':
      return { ...state, incident: event.data.incident };
    case 'incident.announced':
      return { ...state, incident: event.data.incident, paging: event.data.paging };
    case 'incident.acknowledged':
      return { ...state, incident: event.data.incident, paging: dueNow };
    case 'incident.snoozed':
      return { ...state, snoozed_until: event.data.until, paging: dueNow };
    case 'incident.resolved':
      return {
        ...state,
        incident: event.data.incident,
        ending: event.data.how ?? event.data.by ?? null,
        paging: dueNow,
      };
    case 'incident.documented':
      return { ...state, fix: event.data.fix, prevention: event.data.prevention };
    case 'notice.queued':
    case 'notice.batched':
    case 'notice.captured': {
      const { notice_id, kind } = event.data;
      // A batch of one is on the list as its member.
      if (event.type === 'notice.queued' && event.data.batch_id === notice_id) return state;
      if (state.notices.some((notice) => notice.notice_id === notice_id)) return state;
      const channel = event.type === 'notice.captured' ? null : event.data.channel;
      return {
        ...state,
        notices: [...state.notices, { notice_id, at: event.time, kind, channel }].slice(-NOTICES_KEPT),
      };
    }
    default:
      return state;
  }
}

export const incidentStream: StreamKind<IncidentState | null> = {
  name: 'incident',
  initial: null,
  idsOf,
  evolve(state, event) {
    const next = evolve(state, event);
    return next && { ...next, moments: withMoment(next.moments ?? [], event, state?.paging.held_by) };
  },
  dueAt: (state) => state?.paging.due_at ?? null,
};

export function readIncident(read: Read, id: string): IncidentState {
  const state = isIncidentId(id) ? read(incidentStream, id) : null;
  if (state) return state;
  throw new Refusal('not_found', `There is no incident ${JSON.stringify(id)}. \`midwatch incidents\` lists them.`);
}

export function isResolved({ incident }: IncidentState): boolean {
  return incident.status === 'resolved';
}

/** Whether a page about it is still wanted: nobody has acknowledged it, and it has not resolved. */
export function isUnanswered(read: Read, { incident_id }: Incident): boolean {
  return read(incidentStream, incident_id)?.incident.status === 'open';
}

export function resolved(incident: Incident, now: Date): Incident {
  return { ...incident, status: 'resolved', resolved_at: now.toISOString() };
}
