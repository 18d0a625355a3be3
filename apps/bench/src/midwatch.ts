import assert from 'node:assert';
import { tmpdir } from 'node:os';
import { Client as Postgres } from 'pg';
import { Broker, findFeed } from '#libs/bus';
import { Client } from '#libs/client';
import type { NoticeBody } from '#libs/contracts';
import { startReceiver, startUp, type TestUp } from '#libs/testing';
import { inBatches, medianWhenIdle, perSecond, until } from './timing';

const RUNNERS = 100;

const KINDS = {
  allow: { builtin: 'noop', overlap: 'allow' },
  queue: { builtin: 'noop' },
  command: { entrypoint: 'true', cwd: tmpdir(), overlap: 'allow' },
};
type Kind = keyof typeof KINDS;

/** A real `midwatch up`, driven through its API. Its database is read only to see what was committed. */
export class Midwatch {
  private databases = 0;

  private constructor(
    readonly up: TestUp,
    private readonly client: Client,
    private readonly postgres: Postgres,
    private readonly broker: Broker,
  ) {}

  static async start(): Promise<Midwatch> {
    const up = await startUp();
    const client = new Client(up);
    const documents = Object.entries(KINDS).flatMap(([kind, body]) =>
      Array.from({ length: RUNNERS }, (_, index) => ({ body: { runner: `${kind}-${index}`, ...body } })),
    );
    await client.apply({ documents });
    const postgres = new Postgres(up.databaseUrl);
    await postgres.connect();
    return new Midwatch(up, client, postgres, new Broker(up.natsUrl));
  }

  async stop(): Promise<void> {
    await Promise.all([this.postgres.end(), this.broker.close()]);
    await this.up.stop();
  }

  async postgresVersion(): Promise<string> {
    return `PostgreSQL ${await this.value<string>("select split_part(current_setting('server_version'), ' ', 1)")}`;
  }

  /** Lends a peer an empty database on the same server. */
  async withDatabase<T>(use: (url: string) => Promise<T>): Promise<T> {
    const name = `peer_${++this.databases}`;
    await this.postgres.query(`create database ${name}`);
    const result = await use(Object.assign(new URL(this.up.databaseUrl), { pathname: name }).href);
    await this.postgres.query(`drop database ${name} with (force)`);
    return result;
  }

  /** The clock stops only when every run has ended, and its events are on the feed and handled by every service. */
  async runsPerSecond(kind: Kind, count: number): Promise<number> {
    const start = await this.head();
    const ids: string[] = [];
    const rate = await perSecond(count, async (runs) => {
      await inBatches(runs, async (size) => {
        const batch = Array.from({ length: size }, (_, index) => ({ runner_id: `${kind}-${index % RUNNERS}` }));
        ids.push(...(await this.client.trigger(batch)).map(({ run_id }) => run_id));
      });
      await until(async () => (await this.head()) >= start + ids.length * 3 && this.isSettled());
    });
    await this.checkEachRanOnce(start, ids);
    return rate;
  }

  /** From before the request is sent until the commit of the run's start is announced. */
  async triggerToStart(count: number): Promise<number> {
    const start = await this.head();
    const ids: string[] = [];
    const commits: number[] = [];
    const onCommit = (): number => commits.push(performance.now());
    await this.postgres.on('notification', onCommit).query('listen midwatch_events');
    const latency = await medianWhenIdle(count, async () => {
      const sentAt = performance.now();
      ids.push((await this.client.trigger({ runner_id: 'allow-0' })).run_id);
      // An idle installation commits three times for a run: queued, started and completed.
      await until(() => commits.length === 3);
      return (commits.splice(0)[1] as number) - sentAt;
    });
    await this.postgres.off('notification', onCommit).query('unlisten *');
    await this.checkEachRanOnce(start, ids);
    return latency;
  }

  /** From the moment when a job writes its `state` error until a loopback webhook has the page. */
  async errorToPage(count: number): Promise<number> {
    const now = (): number => performance.timeOrigin + performance.now();
    const arrivals: number[] = [];
    const pager = await startReceiver(() => (arrivals.push(now()), 200));
    const entrypoint = `echo '{"error": {"class": "state", "symptom": "'$EPOCHREALTIME'"}}' >> "$MIDWATCH_REPORT"`;
    const channels = { pager: { type: 'webhook', url: pager.url, secret: pager.secret } };
    const runner = { runner: 'broken', entrypoint, cwd: tmpdir(), alerts: { page: 'pager' } };
    await this.client.apply({ documents: [{ body: { channels } }, { body: runner }] });
    const latency = await medianWhenIdle(count, async () => {
      const page = arrivals.length;
      await this.client.trigger({ runner_id: 'broken' });
      await until(() => arrivals.length > page);
      const { incident } = pager.deliveries[page]?.body as NoticeBody;
      await this.client.unfreeze('broken');
      await until(() => arrivals.length === page + 2);
      return (arrivals[page] as number) - Number(incident?.symptom) * 1000;
    });
    await pager.stop();
    return latency;
  }

  private head(): Promise<number> {
    return this.value<string>('select max(position) from events').then(Number);
  }

  private async isSettled(): Promise<boolean> {
    if ((await findFeed(await this.broker.link()))?.position !== (await this.head())) return false;
    return this.value<boolean>(
      `select (select min(position) from cursors) = (select max(position) from events)
          and (select count(*) = 0 from leases)
          and not exists (select from streams where split_part(name, '/', 1) = 'run' and due_at is not null)`,
    );
  }

  private async checkEachRanOnce(after: number, ids: string[]): Promise<void> {
    const { rows } = await this.postgres.query<{ id: string }>(
      `select data ->> 'run_id' as id from events where position > $1 group by 1
       having count(*) filter (where type = 'run.started') = 1
          and array_agg(data ->> 'status') filter (where type = 'runner.completed') = '{succeeded}'`,
      [after],
    );
    assert.deepStrictEqual(new Set(rows.map(({ id }) => id)), new Set(ids), 'Not every run ran exactly once.');
  }

  private async value<T>(text: string): Promise<T> {
    return (await this.postgres.query<[T]>({ text, rowMode: 'array' })).rows[0]?.[0] as T;
  }
}
