// MIDWATCH_WORK and MIDWATCH_DEAD. Both only mirror what the log shows as outstanding, and the relay refills them from
// it after any break. So they are kept in memory, where taking a message off costs the broker far less.
import { DiscardPolicy, RetentionPolicy, StorageType, nanos, type ConsumerInfo } from 'nats';
import { DEAD_STREAM, WORK_STREAM, type Lane, type Placement } from '#libs/contracts';
import { ifThere, type Link } from './broker';
import { addStream } from './copies';

export interface Queue {
  stream: string;
  subjects: string;
  /** A message replaces an earlier one on its subject. */
  onePerSubject?: boolean;
}

export interface QueueMessage {
  subject: string;
  payload: string;
}

export const WORK_QUEUE: Queue = { stream: WORK_STREAM, subjects: 'midwatch.work.>' };
export const DEAD_QUEUE: Queue = { stream: DEAD_STREAM, subjects: 'midwatch.dead.>', onePerSubject: true };

const QUEUE_AGE_MS = 7 * 24 * 3600 * 1000;
const QUEUE_BYTES = 64 * 1024 * 1024;

export function workSubject({ pool, lane }: Placement): string {
  return `midwatch.work.${pool}.${lane}`;
}

/** A command's run travels alone, so that an executor takes no more of them than it has room for. */
export const RUNS_PER_MESSAGE: Record<Lane, number> = { command: 1, builtin: 250 };

/** A message only names runs. The executor reads the rest from the log, where its claim is decided. */
export function workMessages(runs: (Placement & { run_id: string })[]): QueueMessage[] {
  const messages: { subject: string; ids: string[] }[] = [];
  const newest = new Map<string, string[]>();
  for (const run of runs) {
    const subject = workSubject(run);
    let ids = newest.get(subject);
    if (!ids || ids.length === RUNS_PER_MESSAGE[run.lane]) {
      newest.set(subject, (ids = []));
      messages.push({ subject, ids });
    }
    ids.push(run.run_id);
  }
  return messages.map(({ subject, ids }) => ({ subject, payload: ids.join('\n') }));
}

export function deadSubject(kind: string, subject: string, id: string): string {
  return `midwatch.dead.${kind}.${subject}.${id}`;
}

/** Makes sure that the queue is there and empty, and returns when it was created. */
export async function resetQueue(link: Link, { stream, subjects, onePerSubject }: Queue): Promise<string> {
  const { manager } = link;
  const found = await ifThere(manager.streams.info(stream));
  if (found) {
    await manager.streams.purge(stream);
    for await (const { name, delivered } of manager.consumers.list(stream)) {
      // A consumer that is ahead of its stream would pass over new messages. Its owner makes it again.
      if (delivered.stream_seq > found.state.last_seq) await ifThere(manager.consumers.delete(stream, name));
    }
    return found.created;
  }
  const made = await addStream(link, {
    name: stream,
    subjects: [subjects],
    retention: RetentionPolicy.Workqueue,
    storage: StorageType.Memory,
    discard: DiscardPolicy.Old,
    max_age: nanos(QUEUE_AGE_MS),
    max_bytes: QUEUE_BYTES,
    max_msgs_per_subject: onePerSubject ? 1 : -1,
  });
  return made.created;
}

export async function queueCreatedAt({ manager }: Link, { stream }: Queue): Promise<string | undefined> {
  return (await ifThere(manager.streams.info(stream)))?.created;
}

/** Only the last message waits for its acknowledgement. A sweep makes up for any that were lost before it. */
export async function enqueue({ connection, jetstream }: Link, messages: QueueMessage[]): Promise<void> {
  const last = messages.at(-1);
  for (const message of messages) {
    if (message === last) await jetstream.publish(message.subject, message.payload);
    else connection.publish(message.subject, message.payload);
  }
}

export async function dequeue({ manager }: Link, { stream }: Queue, subjects: string[]): Promise<void> {
  for (const filter of subjects) await manager.streams.purge(stream, { filter });
}

async function workConsumers({ manager }: Link): Promise<[Placement, ConsumerInfo][]> {
  const consumers: [Placement, ConsumerInfo][] = [];
  for await (const consumer of manager.consumers.list(WORK_STREAM)) {
    const [, , pool, lane] = consumer.config.filter_subject?.split('.') ?? [];
    if (pool && lane) consumers.push([{ pool, lane: lane as Lane }, consumer]);
  }
  return consumers;
}

/** Where executors take runs and the broker has none for them. */
export async function emptyPlacements(link: Link): Promise<Placement[]> {
  const consumers = await workConsumers(link);
  return consumers
    .filter(([, { num_pending, num_ack_pending }]) => num_pending + num_ack_pending === 0)
    .map(([placement]) => placement);
}

/** The pools that an executor is asking for work, or is claiming some from. */
export async function poolsWithExecutors(link: Link): Promise<Set<string>> {
  const consumers = await workConsumers(link);
  return new Set(
    consumers
      .filter(([, { num_waiting, num_ack_pending }]) => num_waiting + num_ack_pending > 0)
      .map(([{ pool }]) => pool),
  );
}

/** Where an executor is asking for runs and is being given none. */
export async function hungryPlacements(link: Link): Promise<Placement[]> {
  const consumers = await workConsumers(link);
  return consumers
    .filter(([, { num_waiting, num_ack_pending }]) => num_waiting > 0 && num_ack_pending === 0)
    .map(([placement]) => placement);
}

export async function dropQueue({ manager }: Link, { stream }: Queue): Promise<void> {
  await ifThere(manager.streams.delete(stream));
}
