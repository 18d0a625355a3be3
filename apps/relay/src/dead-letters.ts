import { DEAD_QUEUE, deadSubject, type QueueMessage } from '#libs/bus';
import { cut, type LoggedEvent } from '#libs/contracts';
import {
  closesLetter,
  deadContentStream,
  deadLetterStream,
  newLetter,
  opensLetter,
  type Letter,
} from '#libs/dead-letters';
import { parseEvent, statesOf, timersAfter, type StoredEvent, type Timer } from '#libs/event-log';
import type { Mirror } from './queue-relay';

const PAGE = 1000;
const REASON_CHARS = 200;

/** It only names the letter. The item stays in the log. */
function message({ dead_letter_id, kind, subject, reason, recorded_at }: Letter): QueueMessage {
  const payload = JSON.stringify({ dead_letter_id, kind, subject, reason: cut(reason, REASON_CHARS), recorded_at });
  return { subject: deadSubject(kind, subject, dead_letter_id), payload };
}

function ofLetters(events: StoredEvent[]): LoggedEvent[] {
  return events.filter(({ type }) => type.startsWith('dead_letter.')).map((event) => parseEvent(event));
}

export const deadLetters: Mirror = {
  queue: DEAD_QUEUE,
  // A parked letter can stay open for longer than the broker keeps a message.
  refillMs: 24 * 3600 * 1000,
  async *outstanding(sql) {
    let after: Timer | undefined;
    do {
      const open = await timersAfter(sql, deadContentStream, PAGE, after);
      const ids = open.map(({ id }) => id);
      yield (await statesOf(sql, deadLetterStream, ids)).flatMap((letter) => (letter ? message(letter) : []));
      after = open[PAGE - 1];
    } while (after);
  },
  messagesFor: (events) => ofLetters(events).flatMap((event) => (opensLetter(event) ? message(newLetter(event)) : [])),
  settledBy: (events) =>
    ofLetters(events).flatMap((event) =>
      closesLetter(event) ? deadSubject(event.data.kind, event.subject, event.data.dead_letter_id) : [],
    ),
};
