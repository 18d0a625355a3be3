import { Pool } from 'pg';
import { inBatches, medianWhenIdle, perSecond, until } from '../timing';
import { loadPeer } from './install';
import { Tally } from './tally';

interface Graphile {
  run: (options: object) => Promise<unknown>;
  makeWorkerUtils: (options: object) => Promise<Utils>;
  Logger: new (factory: () => () => void) => unknown;
}

interface Utils {
  addJob(task: string, payload: object): Promise<unknown>;
  addJobs(jobs: { identifier: string; payload: object; queueName?: string }[]): Promise<unknown>;
}

async function start(
  connectionString: string,
  settings: object,
  noop: (payload: { job: number }) => void,
): Promise<Utils> {
  const { run, makeWorkerUtils, Logger } = loadPeer<Graphile>('graphile-worker');
  const logger = new Logger(() => () => undefined);
  await run({
    taskList: { noop },
    logger,
    preset: { worker: { connectionString, concurrentJobs: 24, maxPoolSize: 25, ...settings } },
  });
  return makeWorkerUtils({ connectionString, logger });
}

async function throughput(count: number, url: string, settings: object, queues?: number): Promise<number> {
  const tally = new Tally();
  const utils = await start(url, settings, ({ job }) => tally.ran(job));
  const pool = new Pool({ connectionString: url });
  // A job's completion is its deletion.
  const allCommitted = async (): Promise<boolean> =>
    (await pool.query('select from graphile_worker.jobs limit 1')).rowCount === 0;
  return perSecond(count, async (runs) => {
    await inBatches(runs, (size) =>
      utils.addJobs(
        Array.from({ length: size }, (_, index) => ({
          identifier: 'noop',
          payload: { job: tally.next() },
          queueName: queues === undefined ? undefined : `queue-${index % queues}`,
        })),
      ),
    );
    await until(() => tally.allRan && allCommitted());
  });
}

export function graphile(count: number, url: string): Promise<number> {
  return throughput(count, url, {});
}

/** The jobs of one named queue run one at a time, as a runner's do under `overlap: queue`. */
export function graphileQueues(count: number, url: string): Promise<number> {
  return throughput(count, url, {}, 100);
}

export function graphileBatched(count: number, url: string): Promise<number> {
  return throughput(count, url, { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 });
}

/** From before `addJob` until the task's function is called. */
export async function graphileLatency(count: number, url: string): Promise<number> {
  let startedAt: number | undefined;
  const utils = await start(url, {}, () => void (startedAt = performance.now()));
  return medianWhenIdle(count, async () => {
    startedAt = undefined;
    const sentAt = performance.now();
    await utils.addJob('noop', {});
    await until(() => startedAt !== undefined);
    return (startedAt ?? NaN) - sentAt;
  });
}
