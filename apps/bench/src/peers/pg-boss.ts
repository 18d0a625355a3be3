import { BATCH, inBatches, perSecond, until } from '../timing';
import { loadPeer } from './install';
import { Tally } from './tally';

interface Boss {
  start(): Promise<unknown>;
  createQueue(name: string): Promise<void>;
  insert(jobs: { name: string; data: object }[]): Promise<unknown>;
  fetch(name: string, options: { batchSize: number }): Promise<{ id: string; data: { job: number } }[]>;
  complete(name: string, ids: string[]): Promise<unknown>;
}

/** Fetches and completes in batches by hand: `work` would sleep between its polls. */
export async function pgBoss(count: number, url: string): Promise<number> {
  const boss = new (loadPeer<new (url: string) => Boss>('pg-boss'))(url);
  await boss.start();
  await boss.createQueue('noop');
  const tally = new Tally();
  return perSecond(count, async (runs) => {
    let left = runs;
    const drain = async (): Promise<boolean> => {
      for (let jobs; (jobs = await boss.fetch('noop', { batchSize: BATCH })).length > 0; left -= jobs.length) {
        for (const { data } of jobs) tally.ran(data.job);
        await boss.complete(
          'noop',
          jobs.map(({ id }) => id),
        );
      }
      return left === 0;
    };
    const send = (size: number): Promise<unknown> =>
      boss.insert(Array.from({ length: size }, () => ({ name: 'noop', data: { job: tally.next() } })));
    await Promise.all([inBatches(runs, send), until(drain)]);
    tally.check();
  });
}
