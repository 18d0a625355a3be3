import { WORK_QUEUE, emptyPlacements, enqueue, messaging, workMessages, type QueueMessage } from '#libs/bus';
import { WORK_STREAM, type Placement } from '#libs/contracts';
import { dueStreams, earliestTimer, parseEvent, type Sql, type StoredEvent } from '#libs/event-log';
import { tracer, type Span } from '#libs/platform';
import { runStream, type OpenRun } from '#libs/runs';
import type { Duty } from './duty';
import type { Mirror } from './queue-relay';

const SWEEP_MS = 3000;
const END_OF_TIME = new Date('9999-01-01');

async function* readyRuns(sql: Sql, since: Date, placement?: Placement): AsyncGenerator<QueueMessage[]> {
  for await (const runs of dueStreams(sql, runStream, since, placement)) {
    yield workMessages(runs.map(({ id, state }) => ({ run_id: id, ...(state as OpenRun) })));
  }
}

type Readying = 'run.queued' | 'run.released' | 'run.requeued';

function makesReady(event: StoredEvent): boolean {
  if (event.type === 'run.queued') return parseEvent<'run.queued'>(event).data.behind === undefined;
  return event.type === 'run.released' || event.type === 'run.requeued';
}

function spansFor(events: StoredEvent[]): Span[] {
  const spans = tracer();
  if (!spans) return [];
  const options = { kind: 'producer', attributes: messaging('send', WORK_STREAM) } as const;
  return events
    .filter(makesReady)
    .flatMap(({ traceparent }) => spans.child(`send ${WORK_STREAM}`, traceparent, options) ?? []);
}

export const work: Mirror = {
  queue: WORK_QUEUE,
  outstanding: (sql) => readyRuns(sql, END_OF_TIME),
  messagesFor: (events) => workMessages(events.filter(makesReady).map((event) => parseEvent<Readying>(event).data)),
  spansFor,
};

/** Requeues the runs that have been ready for a while where the broker has nothing for the executors. */
export async function sweepWork({ link, sql }: Duty): Promise<number> {
  const longAgo = new Date(Date.now() - SWEEP_MS);
  if ((await earliestTimer(sql, runStream)) > longAgo.getTime()) return SWEEP_MS;
  for (const placement of await emptyPlacements(link)) {
    for await (const messages of readyRuns(sql, longAgo, placement)) await enqueue(link, messages);
  }
  return SWEEP_MS;
}
