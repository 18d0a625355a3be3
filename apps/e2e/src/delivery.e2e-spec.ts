import { HOLD, eventually, report, sql, startCluster, startReceiver, streamMessages, withSession } from '#libs/testing';

const STATE_ERROR = report({ error: { class: 'state', symptom: 'drift' } });
const NAMES = [
  'gone',
  'erring',
  'cutting',
  'resolved',
  'hanging',
  'healthy',
  'interrupted',
  'chat',
  'absent',
  'judged',
  'queued',
  'answered',
  'orphaned',
  'retrying',
  'sent',
];
const receivers = {};
let cluster;
let client;
let alerter;

async function restartAlerter(timeoutMs) {
  await alerter?.kill();
  alerter = await cluster.serve(['alerter'], { env: { MIDWATCH_NOTICE_TIMEOUT_MS: String(timeoutMs) } });
}

// Each name is a channel, and a runner that pages it.
beforeAll(async () => {
  cluster = await startCluster();
  [{ client }] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'executor']),
    restartAlerter(300_000),
  ]);
  for (const name of NAMES) receivers[name] = await startReceiver();
  const channels = NAMES.map((name) => [
    name,
    { type: 'webhook', url: receivers[name].url, secret: receivers[name].secret },
  ]);
  await client.save(
    { channels: Object.fromEntries(channels) },
    ...NAMES.map((name) => ({ runner: name, entrypoint: STATE_ERROR, alerts: { page: name } })),
  );
});
afterAll(() => Promise.all([cluster?.stop(), ...Object.values(receivers).map((receiver) => receiver.stop())]));

const settled = async (subject) => (await client.log({ type: 'notice.settled', subject })).map(({ data }) => data);
const settles = (name, outcomes) =>
  eventually(async () => expect((await settled(name)).map(({ outcome }) => outcome)).toEqual(outcomes));
const captured = async (name) => (await client.outbox()).filter(({ incident }) => incident?.subject === name);
const idsAt = (name) => receivers[name].deliveries.map(({ id }) => id);

async function page(name, answer) {
  receivers[name].answer = answer;
  await client.start(name);
  await eventually(() => expect(idsAt(name)).not.toEqual([]));
  return idsAt(name)[0];
}

/** Fails a runner. The commit of `step` waits for this session, and is then cut off with its alerter. */
function killAlerterBefore(step, name) {
  return withSession(cluster.postgres.url, async (session) => {
    await session.query(`
      select pg_advisory_lock(77);
      create or replace function stall() returns trigger language plpgsql as
        'begin perform pg_advisory_xact_lock(77); return new; end';
      create trigger stall_${name} before insert on events for each row
        when (new.type = '${step}' and new.subject = '${name}') execute function stall()`);
    const stalled = "from pg_locks where locktype = 'advisory' and objid = 77 and not granted";
    await client.start(name);
    await eventually(async () => expect((await session.query(`select ${stalled}`)).rowCount).toBe(1));
    await alerter.kill();
    await eventually(async () =>
      expect((await session.query(`select pg_terminate_backend(pid) ${stalled}`)).rowCount).toBe(0),
    );
  });
}

describe('a page', () => {
  it.concurrent('goes to the outbox when its channel refuses it for good', async () => {
    const id = await page('gone', 410);
    await settles('gone', ['rejected']);
    expect(await captured('gone')).toMatchObject([{ notice_id: id, kind: 'page' }]);
    expect(await settled('gone')).toMatchObject([{ detail: 'HTTP 410', retry_at: null }]);
  });

  it.concurrent('is sent again with the same id after a 500', async () => {
    const id = await page('erring', (_, count) => (count < 3 ? 500 : 200));
    await settles('erring', ['rejected', 'rejected', 'accepted']);
    expect(idsAt('erring')).toEqual([id, id, id]);
    expect(await captured('erring')).toEqual([]);
  });

  it.concurrent('is sent again at most three times while its outcome is uncertain', async () => {
    const id = await page('cutting', 'drop');
    await settles('cutting', Array(4).fill('uncertain'));
    expect((await settled('cutting')).at(-1).retry_at).toBeNull();
    expect(idsAt('cutting')).toEqual([id, id, id, id]);
    expect(await captured('cutting')).toHaveLength(1);
  });

  it.concurrent('is not sent again once its incident is resolved', async () => {
    await page('resolved', async ({ body }) => {
      if (body.kind !== 'page') return 200;
      await client.resolve(body.incident.incident_id);
      return 'drop';
    });
    await eventually(async () =>
      expect(await client.log({ type: 'notice.dropped', subject: 'resolved' })).toHaveLength(1),
    );
    await eventually(() =>
      expect(receivers.resolved.deliveries.map(({ body }) => body.kind)).toEqual(['page', 'resolved']),
    );
  });

  it.concurrent('does not wait for another channel that hangs', async () => {
    const stuck = Array.from({ length: 12 }, (_, index) => `stuck-${index}`);
    receivers.hanging.answer = 'hang';
    await client.save(...stuck.map((runner) => ({ runner, entrypoint: STATE_ERROR, alerts: { page: 'hanging' } })));
    await client.trigger(stuck.map((runner_id) => ({ runner_id })));
    await eventually(async () =>
      expect(await client.log({ type: 'notice.queued', subject: stuck.join() })).toHaveLength(12),
    );
    await eventually(() => expect(idsAt('hanging')).not.toEqual([]));

    await page('healthy', 200);
    await settles('healthy', ['accepted']);
    expect(await settled(stuck.join())).toEqual([]);
  });
});

describe('with a short MIDWATCH_NOTICE_TIMEOUT_MS', () => {
  beforeAll(() => restartAlerter(3000));

  it('loses no page when the alerter is killed while it sends', async () => {
    const id = await page('interrupted', 'hang');
    await alerter.kill();
    receivers.interrupted.answer = 200;
    await restartAlerter(3000);
    await eventually(async () => expect((await settled('interrupted')).at(-1).outcome).toBe('accepted'));
    expect((await settled('interrupted'))[0].outcome).toBe('uncertain');
    expect(idsAt('interrupted').length).toBeGreaterThan(1);
    expect(new Set(idsAt('interrupted'))).toEqual(new Set([id]));
  });

  it('loses no page when the alerter is dead before it has judged the failure', async () => {
    await alerter.kill();
    await client.finish('absent');
    await restartAlerter(3000);
    await settles('absent', ['accepted']);
    expect(idsAt('absent')).toHaveLength(1);
  });

  it.each([
    ['judging the failure and queueing the page', 'judged', 'notice.queued', 1, ['accepted']],
    ['queueing the page and logging the intent', 'queued', 'notice.attempted', 2, ['accepted']],
    ["the channel's answer and logging it", 'answered', 'notice.settled', 3, ['uncertain', 'accepted']],
  ])('loses no page when the alerter is killed between %s', async (_, name, step, stepsDone, outcomes) => {
    await killAlerterBefore(step, name);
    const done = await client.log({ subject: name, type: 'incident.opened,notice.*' });
    expect(done.map(({ type }) => type)).toEqual(
      ['incident.opened', 'notice.queued', 'notice.attempted'].slice(0, stepsDone),
    );
    expect(idsAt(name)).toHaveLength(outcomes.length - 1);
    await restartAlerter(3000);
    await settles(name, outcomes);
    expect(idsAt(name)).toEqual(outcomes.map(() => idsAt(name)[0]));
  });

  it('loses no page that waits for its next try, and repeats none that was accepted', async () => {
    const sent = await page('sent', 200);
    await settles('sent', ['accepted']);
    const id = await page('retrying', { status: 503, headers: { 'retry-after': '2' } });
    await eventually(async () => expect(await settled('retrying')).not.toEqual([]));
    await alerter.kill();
    receivers.retrying.answer = 200;
    await restartAlerter(3000);
    await eventually(async () => expect((await settled('retrying')).at(-1).outcome).toBe('accepted'));
    expect([new Set(idsAt('retrying')), idsAt('sent')]).toEqual([new Set([id]), [sent]]);
  });

  it('counts a channel that never answers as uncertain', async () => {
    await client.save({ runner: 'unanswered', entrypoint: STATE_ERROR, alerts: { page: 'hanging' } });
    await client.start('unanswered');
    const timedOut = { outcome: 'uncertain', detail: 'no answer in 3000 ms' };
    await eventually(async () => expect(await settled('unanswered')).toContainEqual(expect.objectContaining(timedOut)));
  });
});

it('freezes and pages for a state error whose executor is then killed, and does not run it again', async () => {
  const doomed = await cluster.serve(['executor'], { args: ['--pool', 'doomed'], env: { MIDWATCH_LEASE_MS: '5000' } });
  const entrypoint = `${STATE_ERROR}; ${HOLD}`;
  await client.save({ runner: 'orphaned', entrypoint, pool: 'doomed', retry_lost: true, alerts: { page: 'orphaned' } });
  const id = await client.start('orphaned');
  const damaged = "select from leases where progress ->> 'damage' = 'drift' and stream like '%' || $1";
  await eventually(async () => expect(await sql(cluster.postgres.url, damaged, [id])).toHaveLength(1));
  await doomed.kill();

  expect(await client.ended(id)).toMatchObject({ status: 'lost', failure_class: 'state', attempts: [{ number: 1 }] });
  await settles('orphaned', ['accepted']);
  expect(receivers.orphaned.deliveries[0].body).toMatchObject({ kind: 'page', incident: { class: 'state' } });
  expect(await client.runner('orphaned')).toMatchObject({ state: 'frozen' });
  expect(await client.log({ subject: 'orphaned', type: 'run.requeued' })).toEqual([]);
});

it("gives a job's dead letter a log notice, and a message that outlasts the broker's store", async () => {
  const entrypoint = report({ dead_letter: { item: { invoice: 17 }, reason: 'no such customer' } });
  await client.save({ runner: 'importer', entrypoint, alerts: { log: 'chat' } });
  const { run_id, status } = await client.finish('importer');
  expect(status).toBe('succeeded');
  const [{ data }] = await client.log({ type: 'dead_letter.recorded' });
  expect(data).toMatchObject({ run_id, item: { invoice: 17 } });

  const isQueued = async () => {
    const messages = await streamMessages(cluster.nats.url, 'MIDWATCH_DEAD');
    expect(messages.map(({ text }) => JSON.parse(text))).toMatchObject([{ dead_letter_id: data.dead_letter_id }]);
  };
  await eventually(isQueued);
  await eventually(() => expect(idsAt('chat')).toHaveLength(1));
  await cluster.nats.wipe();
  await eventually(isQueued);

  await client.finish('importer');
  await eventually(() => expect(new Set(idsAt('chat')).size).toBe(2));
  expect(idsAt('chat')).toHaveLength(2);
  expect(receivers.chat.deliveries[0].body).toEqual({
    kind: 'log',
    text: expect.stringMatching(new RegExp(`AGENT importer\n.*${run_id}\n.*no such customer`)),
    incident: null,
  });
});
