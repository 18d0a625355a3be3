import { NO_PROGRESS, type AttemptResult } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { STREAM_KINDS } from '#libs/host';
import { uniqueId } from '#libs/platform';
import { applyDefinitions, endAttempt, startAttempt, triggerRun, type TriggerRun } from '#libs/runs';
import { definitionOf } from '#libs/testing';
import { inBatches } from '../timing';

const RUNNERS = 100;
const SUCCESS: AttemptResult = {
  ...NO_PROGRESS,
  status: 'succeeded',
  exit_code: null,
  failure_class: null,
  error: null,
};

export const runnerName = (index: number): string => `seeded-${index % RUNNERS}`;

export function newRun(index: number): TriggerRun {
  return { runner: runnerName(index), run_id: uniqueId('run'), by: 'owner' };
}

/** Lends the product's log on a database, with a hundred no-op runners in it. */
export async function withLog<T>(url: string, use: (log: EventLog) => Promise<T>): Promise<T> {
  const database = new Database(url);
  try {
    const log = new EventLog(database, STREAM_KINDS, 120_000);
    const runners = Array.from({ length: RUNNERS }, (_, index) => ({
      definition: definitionOf(runnerName(index), { overlap: 'allow' }),
      file: null,
    }));
    await log.execute(applyDefinitions, { runners, remove: [], by: 'bench' });
    return await use(log);
  } finally {
    await database.close();
  }
}

/** Appends finished runs, by the product's own decisions. It is quick since a run's three events share a commit. */
export function seedRuns(url: string, count: number): Promise<void> {
  return withLog(url, (log) =>
    inBatches(count, (size) => {
      const runs = Array.from({ length: size }, (_, index) => newRun(index));
      return Promise.all(
        runs.flatMap(({ run_id }, index) => [
          log.execute(triggerRun, runs[index] as TriggerRun),
          log.execute(startAttempt, { run_id, executor: 'bench:1', prompt_version: 'builtin:noop' }),
          log.execute(endAttempt, { run_id, attempt: 1, result: SUCCESS }),
        ]),
      );
    }),
  );
}
