import { MIGRATIONS } from '#migrations';
import {
  assertConsecutiveSlots,
  eventually,
  feedMatchesLog,
  healthBecomes,
  report,
  sql,
  startCluster,
  startReceiver,
} from '#libs/testing';

const TRIGGER = '/api/v1/runners/trigger';
let cluster;
let pager;
let replicas;

beforeAll(async () => {
  [cluster, pager] = await Promise.all([startCluster(), startReceiver()]);
});
afterAll(() => Promise.all([cluster?.stop(), pager?.stop()]));

describe('two replicas of every service', () => {
  // They are waiting when the servers come, so they all reach the empty database together.
  beforeAll(async () => {
    await Promise.all([cluster.postgres.stop(), cluster.nats.stop()]);
    replicas = await Promise.all([1, 2].map(() => cluster.serve(['all'], { health: 503 })));
  });

  it('start before their servers, say what is missing, and migrate once', async () => {
    const [{ api }] = replicas;
    const away = expect.stringContaining('not available');
    expect((await api('GET', '/health')).body.checks).toMatchObject({ postgres: away, nats: away });
    expect((await api('GET', '/api/v1/status')).body).toMatchObject({ status: 503, detail: away });

    await Promise.all([cluster.postgres.start(), cluster.nats.start()]);
    for (const replica of replicas) await healthBecomes(replica, 200);
    expect(await sql(cluster.postgres.url, 'select name from migrations')).toHaveLength(MIGRATIONS.length);
    await replicas[0].client.save({ runner: 'job', builtin: 'noop', overlap: 'allow' });
    expect(await replicas[1].client.finish('job')).toMatchObject({ status: 'succeeded' });
  });

  it('show a write that one answered in the next read at the other', async () => {
    for (let round = 0; round < 20; round++) {
      const [writer, reader] = [replicas[round % 2].client, replicas[1 - (round % 2)].client];
      await writer.save({ runner: 'shared', builtin: 'noop', title: `Round ${round}` });
      expect(await reader.runner('shared')).toMatchObject({ title: `Round ${round}` });
      const runId = await reader.start('shared');
      expect(await writer.runs({ runner: 'shared' }, 1)).toMatchObject([{ run_id: runId, revision: round + 1 }]);
      await writer.pause('shared');
      expect((await reader.status()).runners).toContainEqual(
        expect.objectContaining({ name: 'shared', state: 'paused' }),
      );
      await reader.resume('shared');
    }
  });

  it.each([
    ['one trigger', 'allow', 0],
    ['a batch', 'queue', 10],
  ])('start %s once for concurrent requests with one Idempotency-Key', async (_, overlap, size) => {
    const runner = `keyed-${overlap}`;
    await replicas[0].client.save({ runner, builtin: 'noop', overlap });
    const body = (input) => (size ? Array(size).fill({ runner_id: runner, input }) : { runner_id: runner, input });
    const send = (index, input, key) =>
      replicas[index % 2].api('POST', TRIGGER, body(input), { 'idempotency-key': key });
    const replies = await Promise.all(Array.from({ length: 24 }, (_, index) => send(index, 1, 'order-17')));
    expect(new Set(replies.map(({ status, text }) => status + text))).toEqual(new Set([`202${replies[0].text}`]));

    const runs = await replicas[1].client.settle(runner);
    expect(runs).toMatchObject([replies[0].body].flat().map(({ run_id }) => ({ run_id, status: 'succeeded' })));
    expect((await send(0, 1, 'order-17')).text).toBe(replies[0].text);
    expect((await send(1, 2, 'order-17')).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('new key'),
    });
    expect(await replicas[0].client.history(runner)).toHaveLength(runs.length);
    expect((await send(0, 1, 'order-18')).text).not.toBe(replies[0].text);
  });

  it('both refuse a token as soon as one has revoked it', async () => {
    const { token, token_id } = await replicas[0].client.createToken({ role: 'read' });
    const asHolder = ({ api }) => api('GET', '/api/v1/runs', undefined, { authorization: `Bearer ${token}` });
    expect(await Promise.all(replicas.map(asHolder))).toMatchObject([{ status: 200 }, { status: 200 }]);
    await replicas[0].client.revokeToken(token_id);
    expect(await Promise.all(replicas.map(asHolder))).toMatchObject([{ status: 401 }, { status: 401 }]);
  });
});

it('replaces a frozen leader, which repeats nothing when it wakes', async () => {
  await cluster.killServices();
  const services = ['relay', 'scheduler', 'projector', 'alerter'];
  const [leader, { client }] = await Promise.all([cluster.serve(services), cluster.serve(['gateway', 'executor'])]);
  await client.save(
    { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } },
    { runner: 'ticking', builtin: 'noop', schedule: '@every 1s', catch_up: 'all', overlap: 'allow' },
    {
      runner: 'broken',
      entrypoint: report({ error: { class: 'state', symptom: 'drift' } }),
      alerts: { page: 'pager' },
    },
  );
  await eventually(async () => {
    const active = (await client.doctor()).filter(({ level }) => level === 'ok').map(({ check }) => check);
    expect(active).toEqual(expect.arrayContaining(services));
  });
  const standby = await cluster.serve(services);

  process.kill(leader.pid, 'SIGSTOP');
  await client.reaches(await client.start('broken'), 'failed');
  await eventually(() => expect(pager.deliveries).toHaveLength(1));

  process.kill(leader.pid, 'SIGCONT');
  await client.finish('job');
  await standby.kill();
  await client.resolve(pager.deliveries[0].body.incident.incident_id);
  await eventually(() => expect(pager.deliveries.map(({ body }) => body.kind)).toEqual(['page', 'resolved']));
  assertConsecutiveSlots(await client.settle('ticking'), 1000);
  await feedMatchesLog(cluster.nats.url, client);
  await healthBecomes(leader, 200);
});
