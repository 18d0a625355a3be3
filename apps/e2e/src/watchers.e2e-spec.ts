import { once } from 'node:events';
import { createServer } from 'node:http';
import { SigningProber, clockPasses, eventually, sql, startCluster, startReceiver, startService } from '#libs/testing';

const OWNER = 'owner@example.org';
const PATH = '/beat/5ec2e7-of-the-heartbeat';
const beats = [];
let beatStatus = 200;
const outside = createServer((request, response) => {
  beats.push(`${request.method} ${request.url} ${request.headers['content-length'] ?? 0}`);
  response.writeHead(beatStatus, { location: '/elsewhere' }).end();
});
let cluster, mail, hook, main, client, ingest, scheduler, prober, base, rounds;
/** What the prober finds of each monitor. While `polling` is false it is dead. */
const passes = {};
let polling = true;

beforeAll(async () => {
  [mail, hook] = await Promise.all([
    startService('resend'),
    startReceiver(),
    once(outside.listen(0, '127.0.0.1'), 'listening'),
  ]);
  base = `http://127.0.0.1:${outside.address().port}`;
  cluster = await startCluster({
    ...mail.env,
    MIDWATCH_DIGEST_INTERVAL_MS: '1000',
    MIDWATCH_HEARTBEAT_INTERVAL_MS: '200',
    MIDWATCH_TICK_STALE_MS: '2000',
    MIDWATCH_PROBER_STALE_MS: '2000',
    MIDWATCH_WATCH_REPEAT_MS: '1000',
  });
  [main, ingest, scheduler] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'projector', 'alerter', 'digest'], {
      env: { MIDWATCH_HEARTBEAT_URL: base + PATH },
    }),
    cluster.serve(['ingest']),
    cluster.serve(['scheduler']),
  ]);
  ({ client } = main);
  await client.save({
    owner_email: OWNER,
    external_check_url: `${base}/canary`,
    channels: { hook: { type: 'webhook', url: hook.url, secret: hook.secret } },
    rotations: { duty: { members: ['hook'], every: '7d', start: '2027-01-04T09:00', timezone: 'UTC' } },
  });
  prober = await SigningProber.create(main, 'cloud');
  rounds = setInterval(() => polling && probe().catch(() => undefined), 250);
});
afterAll(async () => {
  clearInterval(rounds);
  outside.close().closeAllConnections();
  await Promise.all([cluster?.stop(), mail?.stop(), hook?.stop()]);
});

/** Hands in every slot that is still open, so that a slow machine leaves no gap. */
async function probe() {
  const signing = { url: ingest.url };
  const { assignments } = (await prober.send('poll', {}, signing)).body;
  const attempts = assignments.flatMap(({ monitor, revision, probe, first_slot_at, interval_ms, window_ms }) => {
    const newest = Math.floor((Date.now() - Date.parse(first_slot_at)) / interval_ms);
    const slots = Array.from({ length: window_ms / interval_ms }, (_, back) => newest - back).filter(
      (slot) => slot >= 0,
    );
    const found = {
      passed: passes[monitor],
      canary_passed: true,
      duration_ms: 1,
      error: passes[monitor] ? undefined : 'HTTP 500',
    };
    return passes[monitor] === undefined
      ? []
      : slots.map((slot) => ({ monitor, revision, probe, slot, number: 1, ...found }));
  });
  if (attempts.length > 0) await prober.report(attempts, signing);
}

const watch = (monitor, keys) =>
  client.save({
    monitor,
    http: { url: `${base}/target` },
    ...{ interval: '1s', timeout: '1s', window: '20s', retries: 0, confirm: 1, recover: 1 },
    probes: { cloud: { prober: prober.id } },
    alerts: { page: 'duty', log: 'hook' },
    ...keys,
  });
const post = (path, body) => main.api('POST', `/api/v1/${path}`, body);
const get = async (path) => (await main.api('GET', `/api/v1/${path}`)).body;
const heard = (subject) =>
  hook.deliveries.flatMap(({ body }) =>
    body.incident?.subject === subject ? `${body.kind} ${body.incident.incident_id}` : [],
  );
const hears = (subject, ...notices) => eventually(() => expect(heard(subject)).toEqual(notices));
const mailed = (words) => mail.messages.filter(({ text }) => text.includes(words));
const digests = async () => (await client.log({ type: 'digest.composed' })).map(({ data }) => data);

/** Waits for a later review whose `Needs a look` line is this, and gives whether the all-healthy digest came with it. */
async function comesWith(line) {
  const since = new Date().toISOString();
  return eventually(async () => {
    const all = (await digests()).filter(({ until }) => until > since);
    const review = all.find(({ text, through }) => through && /^Needs a look: (.*)\.$/m.exec(text)?.[1] === line);
    expect(review ?? all.at(-1)).toBe(review ?? 'such a review');
    return all.some(({ all_healthy, until }) => all_healthy && until === review.until);
  });
}

it('sends an empty GET outside, and the all-healthy digest, while all is well', async () => {
  expect(await comesWith(undefined)).toBe(true);
  expect([...new Set(beats)]).toEqual([`GET ${PATH} 0`]);
  await eventually(() =>
    expect(mailed('heartbeat was acknowledged')[0]).toMatchObject({ to: OWNER, subject: '[Midwatch] All healthy' }),
  );
});

it('withholds the digest while the heartbeat gets a redirect, which it neither follows nor prints', async () => {
  beatStatus = 302;
  expect(await comesWith('the outside heartbeat not acknowledged')).toBe(false);
  beatStatus = 200;
  expect([...new Set(beats)]).toEqual([`GET ${PATH} 0`]);
  expect(main.output()).toContain('HTTP 302');
  expect(JSON.stringify([main.output(), await client.log(), await client.status()])).not.toContain(PATH);
});

it('mails about a silent prober again and again, and withholds the digest', async () => {
  await eventually(async () => expect(await client.log({ type: 'prober.enrolled' })).toHaveLength(1));
  polling = false;
  const before = mailed(prober.id).length;
  expect(await comesWith('1 prober out of contact')).toBe(false);
  await eventually(() => expect(mailed(`${prober.id} on cloud is silent`).length).toBeGreaterThan(before + 1));
  polling = true;
  expect(mailed(prober.id)[0].to).toBe(OWNER);
});

it('withholds the digest for a monitor that is not healthy, and only counts one that lacks evidence', async () => {
  await watch('staging', { production: false });
  expect(await comesWith('1 monitor not healthy')).toBe(false);
  passes.staging = true;
  expect(await comesWith(undefined)).toBe(true);
  const texts = (await digests()).map(({ text }) => text).join('\n');
  expect(texts).toContain('1 monitor lacks independent evidence.');
  expect(texts).not.toContain('staging');
});

it('withholds the digest while an incident is open, though it is acknowledged', async () => {
  await client.save({ runner: 'halted', builtin: 'noop', alerts: { page: 'hook' } });
  await main.cli('kill', 'halted');
  await hears('halted', 'page halted.kill_switch.1');
  expect((await post('incidents/halted.kill_switch.1/snooze', { seconds: 60 })).body).toMatchObject({
    until: expect.any(String),
  });
  await post('incidents/halted.kill_switch.1/ack');
  expect((await post('incidents/halted.kill_switch.1/snooze', {})).status).toBe(409);
  expect(await comesWith('1 incident open')).toBe(false);

  const ids = async (query) => (await get(`incidents?${query}`)).items.map(({ incident_id }) => incident_id);
  expect(
    await Promise.all(['status=open,acknowledged', 'status=open', 'subject=Halted', 'subject=other'].map(ids)),
  ).toEqual([['halted.kill_switch.1'], [], ['halted.kill_switch.1'], []]);
  expect(await get('incidents/halted.kill_switch.1')).toMatchObject({ status: 'acknowledged' });
  const { moments } = await get('incidents/halted.kill_switch.1/timeline');
  expect(moments.map(({ kind }) => kind)).toEqual(['opened', 'notice', 'snoozed', 'acknowledged']);
});

describe('alerts', () => {
  it.concurrent('list the channels without their secrets, and who is on call', async () => {
    expect((await get('channels')).items).toEqual([
      { name: 'hook', type: 'webhook', outbox_only: false },
      { name: 'owner_email', type: 'email', outbox_only: false },
    ]);
    const first = await get('channels?limit=1');
    expect([first, await get(`channels?limit=1&cursor=${first.next_cursor}`)]).toMatchObject([
      { items: [{ name: 'hook' }] },
      { items: [{ name: 'owner_email' }], next_cursor: null },
    ]);
    expect((await get('rotations?limit=1')).items).toMatchObject([{ rotation: 'duty', on_call: 'hook', until: null }]);
  });

  it.concurrent('page for an outage after its silence, again when it is resolved too soon, and resolve', async () => {
    await watch('api');
    expect((await post('monitors/API/silence', { seconds: 3600 })).body).toMatchObject({ monitor: 'api' });
    expect((await post('monitors/halted/silence', { seconds: 1 })).status).toBe(404);
    passes.api = false;
    await eventually(async () => expect((await get('incidents/api.monitor.1/why')).held_by).toContain('a silence'));
    await post('monitors/api/silence', { seconds: 0 });
    await hears('api', 'page api.monitor.1');
    await client.resolve('api.monitor.1');
    await hears('api', 'page api.monitor.1', 'resolved api.monitor.1', 'page api.monitor.2');
    passes.api = true;
    await eventually(() => expect(heard('api').slice(3)).toEqual(['resolved api.monitor.2']));
  });

  it.concurrent('page for a blind monitor, naming its prober, until it is paused', async () => {
    await watch('unseen', { window: '3s', blind_after: '1s' });
    await hears('unseen', 'page unseen.blind.1');
    expect((await get('incidents/unseen.blind.1')).symptom).toContain(prober.id);
    await post('monitors/unseen/pause');
    await hears('unseen', 'page unseen.blind.1', 'resolved unseen.blind.1');
  });

  it.concurrent('log a ping that is hours off', async () => {
    const schedule = `0 ${(new Date().getUTCHours() + 6) % 24} * * *`;
    await client.save({ runner: 'abroad', external: true, schedule, grace: '1h', alerts: { log: 'hook' } });
    await fetch(ingest.url + new URL((await client.runner('abroad')).ping_url).pathname);
    await eventually(() =>
      expect(hook.deliveries.map(({ body }) => body)).toContainEqual({
        kind: 'log',
        incident: null,
        text: expect.stringMatching(/^AGENT abroad\n.*"timezone"/),
      }),
    );
  });
});

it('stops the heartbeat while the scheduler is stopped, and mails once about its own downtime', async () => {
  await Promise.all([scheduler.kill(), ingest.kill()]);
  const lastTick = "select extract(epoch from now() - at) > 4 as old from contacts where name = 'tick'";
  await eventually(async () => expect(await sql(cluster.postgres.url, lastTick)).toEqual([{ old: true }]));
  const [count, downtimes] = [beats.length, mailed('itself was down').length];
  await clockPasses(Date.now() + 1000);
  expect(beats).toHaveLength(count);

  ingest = await cluster.serve(['scheduler', 'ingest']);
  await eventually(() => expect(beats.length).toBeGreaterThan(count));
  await eventually(() => expect(mailed('itself was down')).toHaveLength(downtimes + 1));
});
