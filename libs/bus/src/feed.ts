// MIDWATCH_EVENTS. A message's sequence is its event's position less the stream's base, so the stream's own last
// sequence says where the relay resumes.
import { DiscardPolicy, StorageType, MsgHdrsImpl, nanos, type StreamInfo } from 'nats';
import { EVENTS_STREAM } from '#libs/contracts';
import { cloudEventJson, eventAt, eventId, headOf, type Sql, type StoredEvent } from '#libs/event-log';
import { apiErrorCode, ifThere, type Link } from './broker';
import { addStream } from './copies';

export const FEED_SUBJECT = 'midwatch.events.';
export const IMPORTED_SUBJECT = 'midwatch.imported.';
export const FEED_AGE_MS = 7 * 24 * 3600 * 1000;
const FEED_BYTES = 1024 ** 3;
const NAME_IN_USE = 10058;
const STORE_FAILED = 10077;

export interface Feed {
  base: number;
  /** The position of the last event that it was given. */
  position: number;
  /** The position of the newest event that has aged out of it. */
  gone: number;
  /** The log's head when it was made. It holds nothing that was erased before then. */
  madeAt: number;
  created: string;
}

function feedOf({ config, state, created }: StreamInfo): Feed {
  const described = /^Position = sequence \+ (\d+), made at (\d+)$/.exec(config.description ?? '');
  const [base, madeAt] = [Number(described?.[1]), Number(described?.[2])];
  return { base, position: base + state.last_seq, gone: base + Math.max(state.first_seq - 1, 0), madeAt, created };
}

export async function findFeed({ manager }: Link): Promise<Feed | undefined> {
  const info = await ifThere(manager.streams.info(EVENTS_STREAM));
  return info && feedOf(info);
}

/** Whether the stream's last event is the log's at that position. After a database restore it is not. */
export async function agreesWithLog({ manager }: Link, sql: Sql, feed: Feed): Promise<boolean> {
  if (Number.isNaN(feed.base) || feed.position > (await headOf(sql))) return false;
  if (feed.position === feed.base) return true;
  const message = await ifThere(manager.streams.getMessage(EVENTS_STREAM, { seq: feed.position - feed.base }));
  // One that has aged out is no mismatch.
  if (!message) return true;
  const event = await eventAt(sql, feed.position);
  return event !== undefined && message.string().includes(`"id":"${eventId(event)}"`);
}

/** Replaces the stream with an empty one whose first event will be the one after `base`. */
export async function recreateFeed(link: Link, base: number, madeAt = 0): Promise<Feed> {
  const config = {
    name: EVENTS_STREAM,
    description: `Position = sequence + ${base}, made at ${madeAt}`,
    subjects: [`${FEED_SUBJECT}>`, `${IMPORTED_SUBJECT}>`],
    storage: StorageType.File,
    discard: DiscardPolicy.Old,
    max_age: nanos(FEED_AGE_MS),
    max_bytes: FEED_BYTES,
  };
  for (let tries = 1; ; tries++) {
    await ifThere(link.manager.streams.delete(EVENTS_STREAM));
    try {
      return feedOf(await addStream(link, config));
    } catch (error) {
      // The relay saw the stream gone, and made its own first.
      if (apiErrorCode(error) !== NAME_IN_USE || tries === 3) throw error;
    }
  }
}

/** The header that guards a publish. The client's own encoder allocates a buffer for each, which doubles its cost. */
class Follows extends MsgHdrsImpl {
  constructor(private readonly sequence: number) {
    super();
  }

  override encode(): Uint8Array {
    return Buffer.from(`NATS/1.0\r\nNats-Expected-Last-Sequence: ${this.sequence}\r\n\r\n`);
  }
}

/**
 * Publishes the events that follow the feed's position. Each names the sequence that it must follow, so the broker
 * takes none out of order, and the last one's acknowledgement vouches for them all.
 */
export async function publishEvents({ connection, jetstream }: Link, feed: Feed, events: StoredEvent[]): Promise<void> {
  const last = events.at(-1);
  for (const event of events) {
    const subject = `${event.imported ? IMPORTED_SUBJECT : FEED_SUBJECT}${event.type}.${event.subject}`;
    const options = { headers: new Follows(event.position - 1 - feed.base) };
    const payload = Buffer.from(cloudEventJson(event));
    if (event === last) await jetstream.publish(subject, payload, options);
    else connection.publish(subject, payload, options);
  }
}

/** Whether a publish failed in the broker's own storage. */
export function cannotStore(error: unknown): boolean {
  return apiErrorCode(error) === STORE_FAILED;
}
