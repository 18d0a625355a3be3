import { dequeue, enqueue, queueCreatedAt, resetQueue, type Queue, type QueueMessage } from '#libs/bus';
import { headOf, type Sql, type StoredEvent } from '#libs/event-log';
import { during, type Span } from '#libs/platform';
import { RECHECK_MS, type Duty } from './duty';

/** A queue that holds what the log shows as outstanding. */
export interface Mirror {
  queue: Queue;
  outstanding(sql: Sql): AsyncIterable<QueueMessage[]>;
  /** The messages for what these events make outstanding. */
  messagesFor(events: StoredEvent[]): QueueMessage[];
  /** With tracing on, a span for each trace that those messages carry on. */
  spansFor?(events: StoredEvent[]): Span[];
  /** The subjects of the messages that these events settle, for a queue that no consumer empties. */
  settledBy?(events: StoredEvent[]): string[];
  /** How often it is filled anew even without a break. */
  refillMs?: number;
}

/** Fills a queue anew, and then follows the log. Whatever the broker had lost is back without being looked for. */
export async function relayQueue(mirror: Mirror, { link, sql, tail, onDuty }: Duty): Promise<number> {
  const created = await resetQueue(link, mirror.queue);
  // Taken first: an event that comes during the refill may be sent twice, but is never missed.
  let position = await headOf(sql);
  for await (const messages of mirror.outstanding(sql)) await enqueue(link, messages);

  let checkedAt = Date.now();
  const refillAt = checkedAt + (mirror.refillMs ?? Infinity);
  while (onDuty() && checkedAt < refillAt) {
    const events = await tail.after(position);
    // The queue may name what was erased, so it is filled anew.
    if (events.some(({ type }) => type === 'erasure.recorded')) break;
    const own = events.filter(({ imported }) => !imported);
    const spans = mirror.spansFor?.(own) ?? [];
    const sent = enqueue(link, mirror.messagesFor(own));
    await Promise.all([sent, ...spans.map((span) => during(span, sent))]);
    await dequeue(link, mirror.queue, mirror.settledBy?.(own) ?? []);
    position += events.length;
    if (Date.now() - checkedAt < RECHECK_MS) continue;
    if ((await queueCreatedAt(link, mirror.queue)) !== created) break;
    checkedAt = Date.now();
  }
  return 0;
}
