import { DEAD_QUEUE, deadSubject, type QueueMessage } from '#libs/bus';
import { allStreams, parseEvent } from '#libs/event-log';
import { deadLetterOf, deadLetterStream, type DeadLetter } from '#libs/dead-letters';
import type { Mirror } from './queue-relay';

function message(letter: DeadLetter): QueueMessage {
  return { subject: deadSubject(letter.kind, letter.subject), payload: JSON.stringify(letter) };
}

export const deadLetters: Mirror = {
  queue: DEAD_QUEUE,
  async *outstanding(sql) {
    for await (const page of allStreams(sql, deadLetterStream))
      yield page.flatMap(({ state }) => (state ? message(state) : []));
  },
  messagesFor: (events) =>
    events
      .filter(({ type }) => type === 'dead_letter.recorded')
      .map((event) => message(deadLetterOf(parseEvent<'dead_letter.recorded'>(event)))),
};
