import { LIMITS, cut, derivedId, type LoggedEvent, type NewEvent, type Read, type ServiceName } from '#libs/contracts';
import { deadLetterStream } from './dead-letter';

interface SetAside {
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
