import {
  cut,
  derivedId,
  NAME,
  NO_IDS,
  OWN_EVENT_PREFIXES,
  Refusal,
  storable,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { hashOf } from '#libs/runs';
import { isRunId } from './depth';

/** Each part is one token of a NATS subject. */
const TYPE = /^([A-Za-z0-9_-]{1,63})\.[A-Za-z0-9_-]{1,63}$/;

interface Publish {
  event_id: string;
  source: string;
  type: string;
  subject: string;
  data: Record<string, unknown>;
  by: string;
}

function streamIdOf({ source, event_id }: Pick<Publish, 'source' | 'event_id'>): string {
  return derivedId('id', storable(source), storable(event_id));
}

/** What was published under an id, as a hash. */
export const publishedStream: StreamKind<string | null> = {
  name: 'published',
  initial: null,
  idsOf: (event) => (event.type === 'event.published' ? [streamIdOf(event.data)] : NO_IDS),
  evolve: (hash, event) => (event.type === 'event.published' ? event.data.content_hash : hash),
  isWorthCaching: () => false,
};

/** Appends another system's event under its own type and subject, and then the record of who sent it. */
export function publishEvent(read: Read, command: Publish): NewEvent[] {
  const { event_id, source, type, subject, data, by } = command;
  checkNames(command);
  // A later run of a job may repeat what an earlier one published.
  const { run_id, ...content } = data;
  const content_hash = hashOf([type, subject, isRunId(run_id) ? content : data]);
  const earlier = read(publishedStream, streamIdOf(command));
  if (earlier === content_hash) return [];
  if (earlier !== null) throw new Refusal('conflict', 'Another event was published with this id. Use a new id.');
  return [
    // No fold knows its type, as that is not one of Midwatch's own.
    { type, subject, data } as unknown as NewEvent,
    { type: 'event.published', subject, data: { event_id, source, type, content_hash, by } },
  ];
}

function checkNames({ type, subject }: Publish): void {
  const prefix = TYPE.exec(type)?.[1];
  if (prefix === undefined) {
    const rule = 'exactly two parts of letters, digits, _ and -, such as invoice.paid';
    throw new Refusal('invalid', `The type ${JSON.stringify(cut(type, 130))} must have ${rule}.`);
  }
  if (OWN_EVENT_PREFIXES.includes(prefix.toLowerCase())) {
    const other = `app_${type}`;
    throw new Refusal(
      'invalid',
      `Types that start with "${prefix}." are Midwatch's own. Use another, such as ${other}.`,
    );
  }
  if (!NAME.test(subject))
    throw new Refusal('invalid', 'A subject is 1 to 63 letters, digits, _ and -. Put anything else in `data`.');
}
