import { BLOCK } from '#libs/read-models';
import { SigningProber, eventually, sql, startCluster, streamMessages } from '#libs/testing';

const CANARY = 'http://127.0.0.1:9/canary';
const HTTP = { url: 'http://127.0.0.1:9/health' };
let cluster;
let main;
let replica;

beforeAll(async () => {
  cluster = await startCluster();
  [main, replica] = await Promise.all([
    cluster.serve(['gateway', 'ingest', 'projector', 'relay']),
    cluster.serve(['ingest']),
  ]);
  await main.client.save({ external_check_url: CANARY });
});
afterAll(() => cluster?.stop());

const probersOn = (...networks) => Promise.all(networks.map((network) => SigningProber.create(main, network)));
const get = async (path) => (await main.api('GET', `/api/v1${path}`)).body;
const post = (path) => main.api('POST', `/api/v1${path}`);
const standing = async (id) => (await get('/probers')).items.find(({ prober_id }) => prober_id === id);
const batchesOf = async ({ id }) =>
  (await main.client.log({ type: 'attempts.recorded' })).filter(({ data }) => data.prober_id === id);

/** With this interval, slot 0 takes attempts as soon as the monitor is saved. */
function monitorOn(monitor, probers, keys = {}) {
  const probes = Object.fromEntries(probers.map(({ id }, index) => [`p${index}`, { prober: id }]));
  return { monitor, http: HTTP, interval: '1s', timeout: '1s', retries: 0, window: '10m', probes, ...keys };
}
const save = (file, ...bodies) =>
  main.client.apply({ documents: bodies.map((body) => ({ file: `/${file}.yaml`, body })) });
const attempt = (monitor, keys = {}) => ({
  ...{ monitor, revision: 1, slot: 0, probe: 'p0', number: 1, passed: true, duration_ms: 12 },
  ...keys,
});

it.concurrent('enrols a prober at its first poll, and gives it only its own probes', async () => {
  const [home, cloud] = await probersOn('Enrol-Home', 'enrol-cloud');
  await save('enrol', monitorOn('enrol', [home, cloud]), monitorOn('enrol-alone', [cloud]));
  expect(await standing(home.id)).toMatchObject({ status: 'created', last_contact_at: null, in_contact: false });

  const { assignments, version, network_label } = await home.poll();
  expect(network_label).toBe('Enrol-Home');
  expect(assignments).toEqual([
    {
      ...{ monitor: 'enrol', revision: 1, probe: 'p0', first_slot_at: (await get('/monitors/enrol')).first_slot_at },
      ...{ interval_ms: 1000, window_ms: 600_000, timeout_ms: 1000, max_attempts: 1, canary_url: null },
      check: { http: expect.objectContaining(HTTP) },
    },
  ]);
  expect(await standing(home.id)).toMatchObject({ status: 'enrolled', last_contact_at: expect.any(String) });
  const { vantages } = await get('/probers');
  expect([vantages.includes('enrol-home'), vantages.includes('enrol-cloud')]).toEqual([true, false]);
  expect((await cloud.poll()).assignments.map(({ canary_url }) => canary_url)).toEqual([null, CANARY]);

  expect((await home.poll(version)).assignments).toBeUndefined();
  expect((await post('/monitors/ENROL/pause')).body).toMatchObject({ paused: true, state: 'unknown' });
  expect((await home.poll(version)).assignments).toEqual([]);
  expect((await post('/monitors/enrol/resume')).body).toMatchObject({ paused: false, revision: 2 });
  expect((await home.poll(version)).assignments).toMatchObject([{ revision: 2 }]);
  const enrolments = await main.client.log({ type: 'prober.enrolled' });
  expect(enrolments.filter(({ data }) => data.prober_id === home.id)).toHaveLength(1);
});

it.concurrent('takes concurrent batches at two replicas, and stores each attempt once', async () => {
  const probers = await probersOn('race-a', 'race-b', 'race-c');
  const names = Array.from({ length: 200 }, (_, index) => `race-${index}`);
  await save('race', ...names.map((name) => monitorOn(name, probers)));
  const verdicts = await Promise.all(
    probers.flatMap((prober, index) => {
      const attempts = [0, 1, 2].flatMap((slot) =>
        names.map((name) => attempt(name, { slot, probe: `p${index}`, passed: false })),
      );
      return [main, replica, main, replica].map(({ url }, copy) =>
        prober.report(copy < 2 ? attempts : attempts.toReversed(), { url }),
      );
    }),
  );
  const count = (wanted) => verdicts.flat().filter((verdict) => verdict === wanted).length;
  expect([count('accepted'), count('duplicate')]).toEqual([1800, 5400]);
  const stored = (await Promise.all(probers.map(batchesOf))).flat().flatMap(({ data }) => data.monitor);
  expect(stored).toHaveLength(1800);
  const opened = (await main.client.log({ type: 'outage.opened' })).filter(({ subject }) => names.includes(subject));
  expect(opened.map(({ subject }) => subject).sort()).toEqual(names.toSorted());

  const first = await get('/monitors?search=RACE-&state=failing&limit=150');
  const rest = await get(`/monitors?search=RACE-&state=failing&limit=150&cursor=${first.next_cursor}`);
  expect([...first.items, ...rest.items].map(({ name }) => name)).toEqual(names.toSorted());
  expect(rest.next_cursor).toBeNull();
});

it.concurrent('shows slots by network, with canaries, and keeps the first copy of an attempt', async () => {
  const [home, cloud] = await probersOn('grid-home', 'grid-cloud');
  const probes = { p0: { prober: home.id, canary_url: CANARY }, p1: { prober: cloud.id } };
  await save('grid', monitorOn('grid', [], { probes }));
  const failed = attempt('grid', { passed: false, canary_passed: false, error: 'no route\u0000\n<b>' });
  expect(await home.report([failed, attempt('grid')])).toEqual(['accepted', 'duplicate']);
  await cloud.report([attempt('grid', { probe: 'p1', status: 200 })]);

  const { networks, slots } = await eventually(async () => {
    const grid = await get('/monitors/grid/slots?limit=200');
    expect(grid.slots.length).toBeGreaterThan(1);
    return grid;
  });
  expect(networks).toEqual(['grid-home', 'grid-cloud']);
  expect(slots.at(-2)).toMatchObject({ slot: 1, verdict: 'undecided', closed: false });
  expect(slots.at(-1)).toMatchObject({
    verdict: 'degraded',
    probes: [
      { network: 'grid-home', outcome: 'failed', canary_passed: false, attempts: [{ error: 'no route  <b>' }] },
      { network: 'grid-cloud', outcome: 'passed', canary_passed: null, attempts: [{ status: 200 }] },
    ],
  });
  expect(await get('/monitors/grid')).toMatchObject({ state: 'degraded', reason: expect.stringContaining('canary') });
});

it.concurrent('has the probers check now, and moves no streak', async () => {
  const [prober] = await probersOn('manual');
  await save('manual', monitorOn('manual', [prober], { confirm: 1 }));
  const checked = post('/monitors/manual/check');
  const { check_id } = await eventually(async () => {
    const { checks } = await prober.poll();
    expect(checks).toMatchObject([{ monitor: 'manual', probe: 'p0' }]);
    return checks[0];
  });
  const answer = attempt('manual', { passed: false, canary_passed: true, check_id });
  expect(await prober.report([answer, answer])).toEqual(['accepted', 'duplicate']);
  expect((await checked).body).toEqual({ passed: false, attempts: [answer], silent: [] });
  expect([(await prober.poll()).checks, (await get('/monitors/manual')).state]).toEqual([[], 'unknown']);
  await post('/monitors/manual/pause');
  expect([(await post('/monitors/manual/check')).status, (await post('/monitors/none/check')).status]).toEqual([
    409, 404,
  ]);
});

it('charts each attempt once, before and after its block of the log is summed', async () => {
  const [prober] = await probersOn('charted');
  await save('charted', monitorOn('charted', [prober]), monitorOn('filler', [prober]));
  const charted = async () => {
    const { points } = await get('/monitors/charted/latency');
    const rows = await sql(cluster.postgres.url, "select id from read_models.latency where id like '%/charted'");
    return { passed: points.reduce((sum, { passed }) => sum + passed, 0), isSummed: rows.length > 0 };
  };
  await prober.report([attempt('charted'), attempt('charted', { slot: 1 })]);
  expect(await charted()).toMatchObject({ passed: 2 });
  await save('block', ...Array.from({ length: BLOCK }, (_, index) => monitorOn(`block-${index}`, [prober])));
  expect(await charted()).toEqual({ passed: 2, isSummed: true });
  await prober.report([attempt('charted', { slot: 2 }), attempt('filler')]);
  expect(await charted()).toEqual({ passed: 3, isSummed: true });
});

describe('a refusal', () => {
  let own;
  let other;
  let revoked;
  let idle;
  const good = attempt('guarded');

  beforeAll(async () => {
    [own, other, revoked, idle] = await probersOn('own', 'other', 'revoked', 'idle');
    const brief = monitorOn('brief', [own], { window: '1s', production: false });
    await save('guarded', monitorOn('guarded', [own, other, revoked, idle]), brief);
    expect(await revoked.report([attempt('guarded', { probe: 'p2' })])).toEqual(['accepted']);
    const { stderr } = await main.cli('probers', 'revoke', revoked.id);
    expect(stderr).toContain(`${revoked.id} is revoked, and still has probes of guarded`);
    const closes = Date.parse((await get('/monitors/brief')).first_slot_at) + 1000;
    await eventually(() => expect(Date.now()).toBeGreaterThan(closes));
  });

  /** The log, the snapshots and the contact times, as far as they concern these monitors and probers. */
  async function unchangedBy(act, { inContact = false } = {}) {
    const pattern = ['guarded', 'brief', ...[own, other, revoked, idle].map(({ id }) => id)].join('|');
    const stored = () =>
      Promise.all([
        sql(cluster.postgres.url, 'select position from events where data::text ~ $1 order by 1', [pattern]),
        sql(cluster.postgres.url, 'select * from streams where name ~ $1 order by name', [pattern]),
        inContact || sql(cluster.postgres.url, 'select * from contacts where name ~ $1 order by name', [pattern]),
      ]);
    const before = await stored();
    await act();
    expect(await stored()).toEqual(before);
  }

  const seconds = (offset) => Math.floor(Date.now() / 1000) + offset;
  it.each([
    ['a wrong signature', () => [idle, { key: other.key }]],
    ['an old timestamp', () => [idle, { timestamp: seconds(-301) }]],
    ['a timestamp from the future', () => [idle, { timestamp: seconds(900) }]],
    ['a signature for the other purpose', (purpose) => [idle, { purpose: purpose === 'poll' ? 'attempts' : 'poll' }]],
    ['a revoked prober', () => [revoked]],
    ['a prober that does not exist', () => [new SigningProber(main.url, 'prb_none', idle.key)]],
  ])('of %s is a 401, and changes nothing', (_, signer) =>
    unchangedBy(async () => {
      for (const purpose of ['poll', 'attempts']) {
        const [prober, signing] = signer(purpose);
        const attempts = [{ ...good, slot: 1, probe: prober === revoked ? 'p2' : 'p3' }];
        const { status, headers } = await prober.send(purpose, { attempts }, signing);
        expect([status, headers.get('content-type')]).toEqual([401, 'application/problem+json']);
      }
    }),
  );

  it.each([
    ['not_assigned', { ...good, probe: 'p1' }],
    ['not_assigned', { ...good, monitor: 'absent' }],
    ['not_assigned', { ...good, check_id: 'check_none' }],
    ['early', { ...good, slot: 5000 }],
    ['late', attempt('brief')],
    ['invalid', { ...good, number: 2 }],
    ['invalid', { ...good, passed: 'yes' }],
    ['invalid', null],
  ])('as %s of %j changes nothing', (verdict, refused) =>
    unchangedBy(async () => expect(await own.report([refused])).toEqual([verdict]), { inContact: true }),
  );

  it.each([
    [400, /not valid JSON/, 'attempts', '{"attempts": ['],
    [400, /`attempts`, an array/, 'attempts', {}],
    [413, /at most 2000 attempts/, 'attempts', { attempts: Array(2001).fill(good) }],
    [413, /at most 4194304 bytes/, 'attempts', { attempts: [good], padding: 'x'.repeat(5_000_000) }],
    [413, /at most 4096 bytes/, 'poll', { version: 'x'.repeat(5000) }],
  ])('with %d says %s, and changes nothing', (status, detail, purpose, body) =>
    unchangedBy(async () => {
      const reply = await own.send(purpose, body);
      expect([reply.status, reply.body.detail]).toEqual([status, expect.stringMatching(detail)]);
    }),
  );

  it('leaves the good attempts of its batch, and a revoked prober’s evidence, alone', async () => {
    const verdicts = await own.report([{ ...good, probe: 'p1' }, good, { ...good, slot: 5000 }]);
    expect(verdicts).toEqual(['not_assigned', 'accepted', 'early']);
    expect([await batchesOf(own), await batchesOf(revoked)]).toMatchObject(
      Array(2).fill([{ data: { monitor: ['guarded'] } }]),
    );
    expect(await standing(revoked.id)).toMatchObject({ status: 'revoked', in_contact: false });
  });

  it('finds no key in a list, a table, the broker or a service’s output', async () => {
    const tables = await sql(
      cluster.postgres.url,
      `select query_to_xml(format('table %I.%I', schemaname, tablename), true, false, '')::text as rows
       from pg_tables where schemaname in ('public', 'read_models')`,
    );
    const lists = await Promise.all(['/probers', '/monitors', '/status'].map(get));
    const messages = await streamMessages(cluster.nats.url, 'MIDWATCH_EVENTS');
    const everything = JSON.stringify([tables, lists, messages, main.output(), replica.output()]);
    for (const { id, key } of [own, other, revoked, idle])
      expect([everything.includes(id), everything.includes(key.slice(-32))]).toEqual([true, false]);
  });
});

it('rebuilds missing checkpoints and the index of batches from the log', async () => {
  const checkpoints = () =>
    sql(
      cluster.postgres.url,
      "select name, snapshot::jsonb, due_at from streams where name like 'monitor/%' order by 1",
    );
  const firstSlot = async () => (await get('/monitors/grid/slots?limit=200')).slots.at(-1);
  await post('/monitors/grid/pause');
  const before = [await checkpoints(), await firstSlot()];
  await sql(cluster.postgres.url, "delete from streams where name like 'monitor/%'; delete from read_models.batches");
  expect((await main.cli('replay')).stderr).not.toMatch(/error/i);
  expect([await checkpoints(), await firstSlot()]).toEqual(before);
});

it('rebuilds a missing checkpoint unasked, with the attempts that it held', async () => {
  const [prober] = await probersOn('mended');
  await save('mended', monitorOn('mended', [prober]));
  const report = (...slots) => prober.report(slots.map((slot) => attempt('mended', { slot })));
  expect(await report(0)).toEqual(['accepted']);
  await sql(cluster.postgres.url, "delete from streams where name = 'monitor/mended'");
  expect(await report(1)).toEqual(['not_assigned']);

  const digest = await cluster.serve(['digest']);
  await eventually(async () => expect(await report(0)).toEqual(['duplicate']));
  expect(await report(1)).toEqual(['accepted']);
  expect(digest.output()).toContain('The monitor mended has no checkpoint');
  await digest.stop();
});

it('counts none of its own downtime towards a monitor’s blindness', async () => {
  const [prober] = await probersOn('downtime');
  await save('downtime', monitorOn('downtime', [prober], { blind_after: '10m' }));
  await prober.report([attempt('downtime', { passed: false, canary_passed: false })]);
  await cluster.killServices();
  // As if all of this had been an hour ago.
  await sql(
    cluster.postgres.url,
    `update contacts set at = at - interval '1 hour';
     update streams set due_at = now(), snapshot = jsonb_set(snapshot::jsonb, '{doubt}', jsonb_build_object(
       'since', (snapshot::jsonb #> '{doubt,since}')::bigint - 3600000,
       'until', (snapshot::jsonb #> '{doubt,until}')::bigint - 3600000)) where name = 'monitor/downtime'`,
  );
  main = await cluster.serve(['gateway', 'ingest']);
  const judged = () => main.client.log({ type: 'monitor.excused,monitor.blinded', subject: 'downtime' });
  await eventually(async () => expect(await judged()).toHaveLength(1));
  expect(await judged()).toMatchObject([{ type: 'monitor.excused' }]);
});
