import { WORK_QUEUE, emptyPlacements, enqueue, workSubject, type QueueMessage } from '#libs/bus';
import type { Placement } from '#libs/contracts';
import { dueStreams, earliestTimer, parseEvent, type Sql } from '#libs/event-log';
import { runStream, type OpenRun } from '#libs/runs';
import type { Duty } from './duty';
import type { Mirror } from './queue-relay';

const SWEEP_MS = 3000;
const END_OF_TIME = new Date('9999-01-01');

/** A message only names a run. The executor reads the rest from the log, where its claim is decided. */
function message(runId: string, placement: Placement): QueueMessage {
  return { subject: workSubject(placement), payload: runId };
}

async function* readyRuns(sql: Sql, since: Date, placement?: Placement): AsyncGenerator<QueueMessage[]> {
  for await (const runs of dueStreams(sql, runStream, since, placement)) {
    yield runs.map(({ id, state }) => message(id, state as OpenRun));
  }
}

export const work: Mirror = {
  queue: WORK_QUEUE,
  outstanding: (sql) => readyRuns(sql, END_OF_TIME),
  messageFor(stored) {
    if (stored.type !== 'run.queued' && stored.type !== 'run.released' && stored.type !== 'run.requeued')
      return undefined;
    const { data } = parseEvent<typeof stored.type>(stored);
    return 'behind' in data ? undefined : message(data.run_id, data);
  },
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
