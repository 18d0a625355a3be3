import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  HOLD,
  connectNats,
  eventually,
  feedMatchesLog,
  healthBecomes,
  report,
  sql,
  startReceiver,
  startUp,
  withSession,
} from '#libs/testing';

let up;
let client;
let pager;

const query = (text) => sql(up.databaseUrl, text);
const answers = () => Promise.all([client.runs(), client.runners(), client.incidents(), client.outbox()]);
const effects = async () => [client.lines('executed'), pager.deliveries.length, (await client.events({}, 1))[0].id];
const tamperWithRuns = () => query(`update read_models.runs set body = (body::jsonb - 2)::json where subject = 'job'`);

/** The names of what `replay --verify` finds to differ. */
async function differing() {
  const { code, json, stderr } = await up.cli('replay', '--verify', '--json');
  expect({ json, stderr }).toMatchObject({ json: expect.anything() });
  const names = json.rebuilt.filter(({ differences }) => differences > 0).map(({ name }) => name);
  expect(code).toBe(names.length > 0 ? 1 : 0);
  return names;
}

async function replay(...args) {
  expect(await up.cli('replay', ...args)).toMatchObject({ code: 0, stderr: '' });
}

beforeAll(async () => {
  [up, pager] = await Promise.all([startUp({ env: { MIDWATCH_POLL_MS: '200' } }), startReceiver()]);
  client = up.client;
  const broken = report({ error: { class: 'state', symptom: 'drift' } }, { dead_letter: { item: 1, reason: 'odd' } });
  await client.save(
    { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } },
    { runner: 'job', entrypoint: `echo "$MIDWATCH_RUN_ID" >> executed; ${report({ produced: 2 })}` },
    { runner: 'broken', entrypoint: broken, alerts: { page: 'pager' } },
    { runner: 'held', entrypoint: HOLD },
    { runner: 'busy', builtin: 'noop', overlap: 'allow' },
    { runner: 'in-line', builtin: 'noop' },
    { runner: 'yearly', builtin: 'noop', schedule: '0 0 29 2 *' },
  );
  const [running, waiting] = [await client.start('held'), await client.start('held')];
  await client.held(running);
  await client.cancel(waiting);
  client.release(running);
  await Promise.all([client.ended(running), client.finish('job'), client.finish('job'), client.finish('broken')]);
  await eventually(async () =>
    expect(await client.log({ type: 'notice.settled,notice.captured,dead_letter.parked' })).toHaveLength(3),
  );
});
afterAll(() => Promise.all([up?.stop(), pager?.stop()]));

it('finds no difference, and a rebuild runs no job, sends no notice and appends nothing', async () => {
  const before = [await answers(), await effects()];
  expect(await differing()).toEqual([]);
  await replay();
  expect([await answers(), await effects()]).toEqual(before);
});

it('finds changed, missing and spare rows, leaves them under --verify, and mends them', async () => {
  const before = await answers();
  await tamperWithRuns();
  await query('delete from read_models.incidents');
  await query(`insert into read_models.outbox select 'spare', subject, position, body from read_models.outbox`);
  const tampered = await answers();
  expect((await differing()).sort()).toEqual(['incidents', 'outbox', 'runs']);
  expect(await answers()).toEqual(tampered);

  await replay('runs');
  expect((await differing()).sort()).toEqual(['incidents', 'outbox']);
  await replay();
  expect(await answers()).toEqual(before);
});

it('finds changed, missing and spare snapshots, and mends them without lowering a generation', async () => {
  await query(`update streams set snapshot = (snapshot::jsonb || '{"status": "absent"}')::json, generation = generation + 5000
               where name = 'runner/job';
               delete from streams where name = 'revision/job/1';
               insert into streams select 'runner/ghost', 1, 1, null, snapshot from streams where name = 'runner/busy'`);
  await expect(client.start('job')).rejects.toThrow('no runner named');
  expect(await differing()).toEqual(['snapshots']);

  await replay();
  expect(await differing()).toEqual([]);
  expect(await query(`select 1 from streams where name = 'runner/job' and generation > 5000`)).toHaveLength(1);
  expect(await client.finish('job')).toMatchObject({ status: 'succeeded' });
  await expect(client.start('ghost')).rejects.toThrow('no runner named');
});

it('brings back the same answers after the read models are dropped, while runs go on', async () => {
  const [runs, , ...rest] = await answers();
  await query('drop schema read_models cascade');
  await expect(client.runs()).rejects.toThrow('midwatch replay');
  const runId = await client.start('job');
  await eventually(() => expect(client.lines('executed')).toContain(runId));
  await healthBecomes(up, 503);
  await expect(client.runs()).rejects.toThrow('midwatch replay');

  await replay();
  const meanwhile = await client.reaches(runId, 'succeeded');
  expect(await answers()).toEqual([[meanwhile, ...runs], expect.anything(), ...rest]);
  await healthBecomes(up, 200);
});

it('holds up no reader while it waits to swap, refuses a second one, and changes nothing if interrupted', async () => {
  await tamperWithRuns();
  await query(`update streams set due_at = due_at + interval '1 day' where name = 'runner/yearly'`);
  const locks = (condition) => query(`select 1 from pg_locks where ${condition}`);

  // A long report that someone is running keeps the replay from swapping.
  await withSession(up.databaseUrl, async (session) => {
    await session.query('begin; select from read_models.runs');
    const interruption = new AbortController();
    const request = { method: 'POST', headers: { authorization: `Bearer ${up.token}` }, signal: interruption.signal };
    const reply = await fetch(`${up.url}/api/v1/replay`, request);
    await eventually(async () => expect(await locks(`mode = 'AccessExclusiveLock' and not granted`)).toHaveLength(1));

    expect(await client.finish('busy')).toMatchObject({ status: 'succeeded' });
    expect(await up.cli('replay')).toMatchObject({ code: 1, stderr: expect.stringContaining('Another replay') });
    expect(reply.status).toBe(200);
    interruption.abort();
    await eventually(async () =>
      expect(await query(`select 1 from pg_namespace where nspname = 'replay'`)).toEqual([]),
    );
  });

  expect(await eventually(differing)).toEqual(['runs', 'snapshots']);
  await replay();
});

it('republishes the log with --stream, and repeats no run or notice', async () => {
  const connection = await connectNats(up.feed);
  const created = async () => (await (await connection.jetstreamManager()).streams.info('MIDWATCH_EVENTS')).created;
  const [executed, deliveries, head] = await effects();
  const before = await created();
  await replay('--stream');
  expect(await created()).not.toBe(before);
  await connection.close();
  await feedMatchesLog(up.natsUrl, client);
  expect(await effects()).toEqual([executed, deliveries, head]);

  // Whatever had been repeated would come before these.
  await client.resolve((await client.incidents())[0].incident_id);
  const { run_id } = await client.finish('job');
  await eventually(() => expect(pager.deliveries.map(({ body }) => body.kind)).toEqual(['page', 'resolved']));
  expect(client.lines('executed')).toEqual([...executed, run_id]);
});

it.each(["update events set subject = 'x'", 'delete from events', 'truncate events'])(
  'the database refuses: %s',
  async (statement) => {
    await expect(query(statement)).rejects.toThrow('append-only');
  },
);

it('starts a feed at a time', async () => {
  const log = await client.log();
  const { time: since } = log.findLast(({ type }) => type === 'runner.completed');
  const wanted = log.filter(({ time }) => time >= since);
  const [followed, listed] = await Promise.all([
    up.cli('events', '--follow', '--since', since, '--limit', '1', '--json'),
    up.cli('events', '--since', since, '--json'),
  ]);
  expect([followed.json, listed.json.at(-1)]).toEqual([wanted[0], wanted[0]]);
  expect((await up.api('GET', '/api/v1/events/stream?since=2027-13-01T00:00Z')).status).toBe(400);
});

// The monitors stay on, and are part of the next test's traffic.
it('rebuilds the rows and streams of monitors, outputs, triggers, collections, skills and pings', async () => {
  mkdirSync(join(client.dir, 'look'));
  writeFileSync(join(client.dir, 'look/SKILL.md'), '---\nname: look\ndescription: Looks around.\n---\nLook.\n');
  writeFileSync(join(client.dir, 'look.yaml'), 'runner: look\nskill: ./look\n');
  writeFileSync(join(client.dir, 'rows.csv'), 'id,name\n1,one\n2,two\n');
  const often = { interval: '1s', timeout: '1s', retries: 0, public: true };
  await client.save(
    { external_check_url: `${up.url}/health` },
    { monitor: 'answers', http: { url: `${up.url}/health` }, ...often },
    { monitor: 'refuses', http: { url: `${up.url}/api/v1/status` }, ...often },
    { runner: 'copies', builtin: 'sync', with: { collection: 'rows', file: 'rows.csv' } },
    {
      runner: 'drafts',
      entrypoint: report(
        { output: { target: 'work_item', title: 'one', body: '', key: 'k' } },
        { usage: { usd: 0.01 } },
      ),
      outputs: [{ target: 'work_item' }],
      autonomy: 'automatic',
      chain: { on_complete: ['busy'] },
    },
    { runner: 'outside', external: true, schedule: '0 0 29 2 *' },
  );
  expect(await up.cli('apply', join(client.dir, 'look.yaml'))).toMatchObject({ code: 0 });
  await Promise.all([
    client.finish('copies'),
    client.finish('drafts'),
    fetch((await client.runner('outside')).ping_url),
  ]);
  await eventually(async () => expect(await client.log({ type: 'outage.opened' })).not.toEqual([]));
  // Latency is summed when a block of the log is full.
  await client.ended((await client.trigger(Array(100).fill({ runner_id: 'busy' })))[99].run_id);
  await eventually(async () => expect(await query('select 1 from read_models.latency')).not.toEqual([]));

  const kinds = `select array_agg(distinct split_part(name, '/', 1)) as kinds from streams`;
  expect((await query(kinds))[0].kinds).toEqual(
    expect.arrayContaining(['monitor', 'prober', 'output', 'queue_entry', 'sync_cursor', 'skill', 'watch', 'spend']),
  );
  const indexes = () =>
    query(`select indexdef from pg_indexes where schemaname = 'read_models' and indexname ~ '_by_' order by 1`);
  const before = await indexes();
  const { rebuilt } = (await up.cli('replay', '--json')).json;
  expect(rebuilt.filter(({ differences }) => differences > 0)).toEqual([]);
  const filled =
    'monitors batches uptime latency listings outputs event_queue collections collection_items skills revisions'.split(
      ' ',
    );
  expect(rebuilt.filter(({ rows }) => rows > 0).map(({ name }) => name)).toEqual(expect.arrayContaining(filled));
  expect([before.length, await indexes()]).toEqual([(rebuilt.length - 1) * 2, before]);
  expect(await query(`select relname from pg_class where relpersistence = 'u'`)).toEqual([]);
  expect(await client.monitor('refuses')).toMatchObject({ state: 'failing' });
});

it('verifies and rebuilds during live traffic, and no read fails meanwhile', async () => {
  let replaying = true;
  const traffic = async (runner_id) => {
    let count = 0;
    for (; replaying; count += 10) await client.run((await client.trigger(Array(10).fill({ runner_id })))[9].run_id);
    return count;
  };
  const replays = async () => {
    expect(await differing()).toEqual([]);
    await query(
      `update streams set snapshot = (snapshot::jsonb || '{"timezone": "CET"}')::json where name = 'runner/busy'`,
    );
    await replay();
    expect(await differing()).toEqual([]);
  };
  const [count] = await Promise.all([
    traffic('in-line'),
    traffic('busy'),
    replays().finally(() => (replaying = false)),
  ]);
  const runs = await client.settle('in-line');
  expect(runs.map(({ status }) => status)).toEqual(Array(count).fill('succeeded'));
  expect(await differing()).toEqual([]);
});
