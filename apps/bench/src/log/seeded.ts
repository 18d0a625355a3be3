import assert from 'node:assert';
import { Broker, findFeed } from '#libs/bus';
import type { ReplayResult } from '#libs/contracts';
import { loadEmbedded } from '#libs/embedded';
import { sql, startUp, tempFolder, type TestUp } from '#libs/testing';
import { until } from '../timing';
import { seedRuns } from './seed';

const folders = new Map<number, string>();

/** Starts `up` on an installation that has so many runs behind it. Each size is seeded once, and kept for every round. */
export async function withHistory<T>(runs: number, use: (up: TestUp, startUpMs: number) => Promise<T>): Promise<T> {
  const data = folders.get(runs) ?? (await seededFolder(runs));
  folders.set(runs, data);
  const start = performance.now();
  const up = await startUp({ data });
  return use(up, performance.now() - start).finally(() => up.stop());
}

async function seededFolder(runs: number): Promise<string> {
  const data = tempFolder();
  const { withDatabaseAlone } = await loadEmbedded();
  await withDatabaseAlone(data, { env: process.env, say: console.error }, (url) => seedRuns(url, runs));

  // The services make the rest, as they would have: the read models, their cursors and the feed.
  const up = await startUp({ data });
  const broker = new Broker(up.natsUrl);
  try {
    // In steps, since each wait has a deadline.
    for (let tenths = 1; tenths <= 10; tenths++)
      await until(async () => (await handled(up, broker)) >= (runs * 3 * tenths) / 10);
    await sql(up.databaseUrl, 'vacuum analyze');
  } finally {
    await broker.close();
    await up.stop();
  }
  return data;
}

async function handled({ databaseUrl }: TestUp, broker: Broker): Promise<number> {
  const [row] = await sql<{ position: number }>(databaseUrl, 'select min(position)::integer as position from cursors');
  return Math.min(row?.position ?? 0, (await findFeed(await broker.link()))?.position ?? 0);
}

/** A whole `midwatch replay`: every read model and snapshot is rebuilt, compared and swapped in. */
export async function replayAll(up: TestUp): Promise<ReplayResult> {
  for await (const message of up.client.replay()) {
    if (message.kind === 'failed') throw new Error(message.detail);
    if (message.kind !== 'done') continue;
    assert.deepEqual(
      message.result.rebuilt.filter(({ differences }) => differences > 0),
      [],
    );
    return message.result;
  }
  throw new Error('The replay gave no result.');
}
