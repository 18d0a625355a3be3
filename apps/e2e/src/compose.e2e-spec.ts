import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { AckPolicy, connect } from 'nats';
import which from 'which';
import { DEAD_STREAM, EVENTS_STREAM, SERVICES, WORK_STREAM } from '#libs/contracts';
import { Driver, assertConsecutiveSlots, eventually, natsServerProgram, report, startReceiver } from '#libs/testing';
import { CLUSTER_FILES, ComposeProject } from './compose-project';
import { ComposeStack } from './compose-stack';

const find = (name) => which.sync(name, { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });
const withTools =
  process.env.CI || ['docker-compose', 'nginx', 'curl', 'openssl'].every(find) ? describe : describe.skip;

withTools('the compose files, as plain processes on three NATS nodes with TLS', () => {
  let project, stack, pager, target, client, origin, nats, manager;
  let targetStatus = 200;
  const followed = [];
  const following = new AbortController();

  const nodes = () => stack.containers.filter(({ name }) => name.startsWith('nats'));
  const healthy = (containers) => Promise.all(containers.map((one) => eventually(() => stack.checkHealth(one))));
  const running = () => stack.containers.filter(({ name, child }) => child && !name.startsWith('nats'));
  const pagesOf = (name) =>
    pager.deliveries.filter(({ body }) => body.kind === 'page' && JSON.stringify(body.incident).includes(`"${name}"`));
  const monitorIs = (state) => eventually(async () => expect((await client.monitor('shop')).state).toBe(state));

  beforeAll(async () => {
    project = new ComposeProject();
    project.run('deploy/make-env');
    project.run('deploy/make-certificates', ['tls', 'IP:127.0.0.1']);
    // As a user would shorten them.
    writeFileSync(join(project.dir, 'midwatch.env'), 'MIDWATCH_LEASE_MS=8000\n');
    writeFileSync(join(project.dir, 'prober.env'), 'MIDWATCH_POLL_MS=500\n');
    const programs = { nats: await natsServerProgram(), nginx: find('nginx') };
    stack = new ComposeStack(project, project.services(CLUSTER_FILES), programs);
    target = createServer((request, response) => response.writeHead(request.url === '/' ? targetStatus : 200).end());
    [pager] = await Promise.all([startReceiver(), stack.create(), once(target.listen(0, '127.0.0.1'), 'listening')]);
    for (const container of stack.containers.filter(({ name }) => name !== 'cli')) await stack.start(container);
    await Promise.all(
      stack.containers.map(
        ({ name, output }) =>
          SERVICES.includes(name) && eventually(() => expect(output()).toContain('started at'), { timeoutMs: 180_000 }),
      ),
    );
    await healthy(running());

    const { MIDWATCH_URL, MIDWATCH_TOKEN } = stack.environmentOf(stack.replicasOf('cli')[0]);
    origin = MIDWATCH_URL;
    client = new Driver({ url: origin, token: MIDWATCH_TOKEN });
    const { NATS_URL, NATS_CA } = stack.environmentOf(stack.replicasOf('relay')[0]);
    const urls = NATS_URL.split(',').map((url) => new URL(url));
    const tls = { ca: readFileSync(NATS_CA, 'utf8'), host: '127.0.0.1' };
    nats = await connect({
      servers: urls.map(({ host }) => host),
      user: urls[0].username,
      pass: urls[0].password,
      tls,
    });
    manager = await nats.jetstreamManager({ checkAPI: false });
  });

  afterAll(async () => {
    following.abort();
    target?.close().closeAllConnections();
    await Promise.all([nats?.close(), stack?.stop(), pager?.stop()]);
  });

  it('keep three copies of each stream, and take runbooks, pings and attempts at one address', async () => {
    expect(SERVICES.map((name) => stack.replicasOf(name).length)).toEqual(SERVICES.map(() => 2));
    expect(nats.info.tls_required).toBe(true);
    for (const stream of [EVENTS_STREAM, WORK_STREAM, DEAD_STREAM]) {
      await eventually(async () => {
        const { cluster } = await manager.streams.info(stream);
        expect(cluster.replicas).toMatchObject([{ current: true }, { current: true }]);
      });
    }
    const filter_subject = 'midwatch.events.runner.completed.*';
    await manager.consumers.add(EVENTS_STREAM, {
      durable_name: 'mine',
      filter_subject,
      ack_policy: AckPolicy.Explicit,
    });

    const site = `http://127.0.0.1:${target.address().port}`;
    const alerts = { page: 'pager' };
    const documents = [
      { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } },
      {
        runner: 'ticking',
        builtin: 'noop',
        schedule: '@every 1s',
        catch_up: 'all',
        overlap: 'allow',
        retry_lost: true,
      },
      { runner: 'job', entrypoint: 'echo "$MIDWATCH_RUN_ID" >> ran', overlap: 'allow' },
      { runner: 'broken', entrypoint: report({ error: { class: 'state', symptom: 'drift' } }), alerts },
      { runner: 'outside', external: true, period: '1d', grace: '1h' },
      {
        ...{ monitor: 'shop', http: { url: `${site}/` }, interval: '1s', timeout: '1s', retries: 0, alerts },
        probes: { here: { prober: 'local', canary_url: `${site}/canary` } },
      },
    ];
    mkdirSync(join(project.dir, 'jobs'));
    const text = documents.map((document) => JSON.stringify(document)).join('\n---\n');
    writeFileSync(join(project.dir, 'jobs/runbooks.yaml'), text);
    expect(await stack.cli('apply', '/jobs')).toMatchObject({ code: 0 });
    void (async () => {
      for await (const event of client.follow({ type: 'runner.completed' }, following.signal)) followed.push(event);
    })();

    expect(await client.finish('job')).toMatchObject({ status: 'succeeded' });
    await client.hasRuns('ticking', 1, ({ status }) => status === 'succeeded');
    const { pathname } = new URL((await client.runner('outside')).ping_url);
    expect((await fetch(origin + pathname)).status).toBe(200);
    await monitorIs('healthy');
  });

  it("watch the database's disk, and give a new prober the proxy's address or the public one", async () => {
    expect(await client.doctor()).toContainEqual(expect.objectContaining({ check: 'disk', level: 'ok' }));
    const add = async (label) => (await stack.cli('probers', 'add', '--network', label)).stdout.split('\n');
    expect(await add('cluster')).toEqual(
      expect.arrayContaining([`MIDWATCH_CONTROL_ORIGIN=${origin}`, 'MIDWATCH_NETWORK_LABEL=cluster']),
    );
    await client.save({ public_url: 'http://127.0.0.1:9/midwatch/' });
    expect(await add('far away')).toEqual(
      expect.arrayContaining([
        'MIDWATCH_CONTROL_ORIGIN=http://127.0.0.1:9/midwatch',
        'MIDWATCH_NETWORK_LABEL="far away"',
      ]),
    );
  });

  it('carry on when the leading node and one replica of each service are killed', async () => {
    const { leader } = (await manager.streams.info(EVENTS_STREAM)).cluster;
    const victims = [
      nodes().find(({ service }) => service.command.includes(leader)),
      ...SERVICES.map((name) => stack.replicasOf(name)[0]),
    ];
    await Promise.all(victims.map((container) => stack.kill(container)));
    targetStatus = 503;

    const [job, broken] = await Promise.all([client.finish('job'), client.finish('broken')]);
    expect([job.status, broken.status]).toEqual(['succeeded', 'failed']);
    await monitorIs('failing');
    await eventually(() => expect([pagesOf('broken').length, pagesOf('shop').length]).toEqual([1, 1]));
    await eventually(() => expect(followed.map(({ data }) => data.run_id)).toContain(job.run_id));
    await healthy(running());
  });

  it('have run each slot and trigger once, paged once, and put each end on the feed once', async () => {
    const ticks = await client.settle('ticking');
    assertConsecutiveSlots(ticks, 1000);
    expect(ticks.at(-1).status).toBe('succeeded');
    const jobs = (await client.history('job')).map(({ run_id }) => `${run_id}\n`);
    expect(readFileSync(join(project.dir, 'jobs/ran'), 'utf8')).toBe(jobs.join(''));

    const ends = await client.log({ type: 'runner.completed' });
    const received = new Map();
    await eventually(async () => {
      const consumer = await nats.jetstream().consumers.get(EVENTS_STREAM, 'mine');
      for await (const message of await consumer.fetch({ max_messages: ends.length, expires: 1000 })) {
        received.set(message.seq, message.json());
        message.ack();
      }
      expect([...received.values()].sort((a, b) => a.position - b.position)).toEqual(ends);
    });
    await eventually(() => expect(followed).toEqual(ends.filter(({ position }) => position >= followed[0].position)));
    expect([pagesOf('broken').length, pagesOf('shop').length, pager.refused.length]).toEqual([1, 1, 0]);
  });
});
