import assert from 'node:assert';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client as Postgres } from 'pg';
import type { AttemptsReply } from '#libs/contracts';
import { BLOCK } from '#libs/read-models';
import { concurrently, perSecond, until } from '../timing';
import { Fleet, passingAttempt } from './fleet';

const BATCH = 500;
const MONITORS = 5000;
const INTERVAL_MS = 1000;
const EARLY_MS = 5000;
/** Batches that each prober has under way. */
const IN_FLIGHT = 2;

interface Storage {
  perSecond: number;
  /** Of the events' JSON, for each attempt. */
  jsonBytes: number;
  /** By which the log's table grew, with its indexes, for each attempt. */
  diskBytes: number;
}

/** A request that is ready to go, as the plain INSERT's values are: a real prober signs on a host of its own. */
interface Signed {
  headers: Record<string, string>;
  body: Buffer;
}

async function handIn(url: string, { headers, body }: Signed): Promise<void> {
  const sent = request(`${url}/api/v1/prober/attempts`, { method: 'POST', headers }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const reply = (await json(response)) as Partial<AttemptsReply>;
  if (!reply.results?.every((verdict) => verdict === 'accepted')) assert.fail(JSON.stringify(reply));
}

/**
 * Every batch holds 500 different monitors, as a real prober's does. The clock stops when every attempt is committed
 * and every service has handled it.
 */
export function storeAttempts(networks: number): Promise<Storage> {
  // At least a block of batches, so that the latency of one whole block is summed inside the time.
  const slots = Math.ceil((BLOCK * BATCH) / MONITORS / networks);
  const count = slots * MONITORS * networks;
  return Fleet.use(networks, async (fleet) => {
    await fleet.watch(MONITORS, { http: { url: `${fleet.up.url}/health` }, interval: 1, timeout: 1, window: 120 });
    const saved = Date.now();
    const assignments = await Promise.all(fleet.probers.map(async (prober) => (await prober.poll()).assignments ?? []));

    const send = async (from: number, slots: number): Promise<number> => {
      const queues = fleet.probers.map((prober, index) => {
        const attempts = Array.from({ length: slots }, (_, n) =>
          (assignments[index] ?? []).map((one) => passingAttempt(one, from + n)),
        ).flat();
        return Array.from({ length: attempts.length / BATCH }, (): Signed => {
          const body = JSON.stringify({ attempts: attempts.splice(0, BATCH) });
          return { headers: prober.headersFor('attempts', body), body: Buffer.from(body) };
        });
      });
      await until(
        async () => Date.now() > saved + (from + slots) * INTERVAL_MS - EARLY_MS && (await fleet.lag()) === 0,
      );
      const start = performance.now();
      const reports = queues.map((queue) =>
        concurrently(queue.length, IN_FLIGHT, () => handIn(fleet.up.url, queue.shift() as Signed)),
      );
      await Promise.all(reports);
      await until(async () => (await fleet.lag()) === 0);
      return (performance.now() - start) / 1000;
    };

    const warmUp = Math.ceil(slots / 4);
    await send(0, warmUp);
    const size = (): Promise<number> => fleet.value("select pg_total_relation_size('events')");
    const [head, before] = [await fleet.head(), await size()];
    const seconds = await send(warmUp, slots);
    assert.equal(await fleet.attemptsAfter(head), count, 'Not every attempt was stored exactly once.');
    const json = await fleet.value('select sum(size) from events where position > $1', head);
    return { perSecond: count / seconds, jsonBytes: json / count, diskBytes: ((await size()) - before) / count };
  });
}

/** Each attempt as a row of a table like the log's, 500 to a prepared statement. */
export async function plainInsert(url: string, count: number): Promise<number> {
  const postgres = new Postgres(url);
  await postgres.connect();
  try {
    await postgres.query(
      `create table plain (position bigserial primary key, time timestamptz not null default now(),
                           type text not null, subject text not null, data json not null)`,
    );
    const rows = Array.from({ length: BATCH }, (_, row) => `($${row * 3 + 1}, $${row * 3 + 2}, $${row * 3 + 3})`);
    const text = `insert into plain (type, subject, data) values ${rows.join()}`;
    const values = rows.flatMap((_, row) => {
      const monitor = `service-${row}`;
      return [
        'attempt.recorded',
        monitor,
        JSON.stringify(passingAttempt({ monitor, revision: 1, probe: 'home' }, row)),
      ];
    });
    return await perSecond(count, (total) =>
      concurrently(total / BATCH, 1, () => postgres.query({ name: 'plain', text, values })),
    );
  } finally {
    await postgres.end();
  }
}
