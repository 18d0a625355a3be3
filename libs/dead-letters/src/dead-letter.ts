import {
  LIMITS,
  NO_IDS,
  cut,
  derivedId,
  type Fact,
  type LoggedEvent,
  type NewEvent,
  type Read,
  type ServiceName,
  type StreamKind,
} from '#libs/contracts';

/** A dead letter as `MIDWATCH_DEAD` carries it. Its item stays in the log. */
export interface DeadLetter {
  dead_letter_id: string;
  kind: 'item' | 'message' | 'notice';
  subject: string;
  reason: string;
  recorded_at: string;
}

export const deadLetterStream: StreamKind<DeadLetter | null> = {
  name: 'dead_letter',
  initial: null,
  idsOf: (event) => (event.type === 'dead_letter.recorded' ? [event.data.dead_letter_id] : NO_IDS),
  evolve: (state, event) => (event.type === 'dead_letter.recorded' ? deadLetterOf(event) : state),
};

export function deadLetterOf({ subject, time, data }: Fact<'dead_letter.recorded'>): DeadLetter {
  return { dead_letter_id: data.dead_letter_id, kind: data.kind, subject, reason: data.reason, recorded_at: time };
}

export interface SetAside {
  service: ServiceName;
  event: LoggedEvent;
  reason: string;
}

/** Records a message that a service keeps failing on, so that it blocks nothing behind it. */
export function setMessageAside(read: Read, { service, event, reason }: SetAside): NewEvent[] {
  // A dead letter about such a dead letter would never end, and the first is on record.
  if (event.type === 'dead_letter.recorded' && event.data.kind === 'message') return [];
  const { position, subject, traceparent } = event;
  const dead_letter_id = derivedId('dead', service, position);
  if (read(deadLetterStream, dead_letter_id)) return [];
  const data = { dead_letter_id, kind: 'message', service, position, reason: cut(reason, LIMITS.textChars) } as const;
  return [{ type: 'dead_letter.recorded', subject, traceparent, data }];
}
