import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import {
  HOLD,
  SigningProber,
  TEST_SECRET,
  assertConsecutiveSlots,
  clockPasses,
  eventually,
  feedMatchesLog,
  midwatch,
  report,
  sql,
  startCluster,
  startReceiver,
  startUp,
  tempFolder,
} from '#libs/testing';
import { MIGRATIONS } from '#migrations';

const folder = tempFolder();
const file = join(folder, 'nightly.backup');
const PATIENT = { MIDWATCH_NOTICE_TIMEOUT_MS: '300000', MIDWATCH_OUTPUT_TIMEOUT_MS: '300000' };
const CANARY = 'http://127.0.0.1:9/canary';
let first, second, cluster, chat, pager, hook;
let prober, reader, taken, held, waiting, secret;

const refusal = (code, text) => ({ code, stderr: expect.stringContaining(text) });
const tablesIn = (url) => sql(url, "select tablename from pg_tables where schemaname in ('public', 'read_models')");
const outside = (url, more) => ({ env: { DATABASE_URL: url, MIDWATCH_SECRET: secret, ...more } });

/** Writes the backup with its text changed, under a gzip checksum that fits. */
function altered(name, change) {
  writeFileSync(join(folder, name), gzipSync(change(gunzipSync(readFileSync(file)).toString())));
  return join(folder, name);
}

beforeAll(async () => {
  [chat, pager, hook] = await Promise.all([startReceiver('hang'), startReceiver('hang'), startReceiver('hang')]);
  [first, cluster] = await Promise.all([startUp({ env: PATIENT }), startCluster()]);
  ({ secret } = JSON.parse(readFileSync(join(first.data, 'installation.json'), 'utf8')));
  const { client } = first;
  const webhook = ({ url, secret }) => ({ type: 'webhook', url, secret });
  prober = await SigningProber.create(first, 'cloud');
  reader = (await client.createToken({ role: 'read' })).token;
  await client.setSecret('WORD', 'tab\tand back\\slash ✓');
  await client.save(
    { external_check_url: CANARY, channels: { chat: webhook(chat), pager: webhook(pager) }, drain_timeout: '3m' },
    { runner: 'secret', entrypoint: 'echo "$WORD" > word; printf "a\\tb\\n\\\\.\\n"', env: { WORD: '${WORD}' } },
    { runner: 'held', entrypoint: HOLD, retry_lost: true },
    { runner: 'busy', builtin: 'noop', overlap: 'allow' },
    { runner: 'ticks', builtin: 'noop', schedule: '* * * * * *', catch_up: 'all' },
    { runner: 'broken', entrypoint: report({ error: { class: 'state', symptom: 'x' } }), alerts: { page: 'pager' } },
    { runner: 'picky', entrypoint: report({ dead_letter: { item: 1, reason: 'odd' } }), drain: true },
    {
      runner: 'drafts',
      entrypoint: report({ output: { target: 'work_item', title: 'draft', body: '' } }),
      outputs: [{ target: 'work_item' }],
      alerts: { log: 'chat' },
    },
    {
      runner: 'sends',
      entrypoint: report({ output: { target: 'webhook', title: 'invoice', body: '' } }),
      outputs: [{ target: 'webhook', url: hook.url, secret: hook.secret }],
      autonomy: 'automatic',
    },
    {
      monitor: 'site',
      http: { url: CANARY },
      interval: '1s',
      timeout: '1s',
      retries: 0,
      window: '10m',
      probes: { far: { prober: prober.id } },
    },
  );
  await prober.poll();
  [held, waiting] = [await client.start('held'), await client.start('held')];
  await Promise.all([
    client.held(held),
    ...['secret', 'broken', 'picky', 'drafts', 'sends'].map((name) => client.finish(name)),
  ]);
  await eventually(() => expect([chat, pager, hook].map(({ deliveries }) => deliveries.length)).toEqual([1, 1, 1]));
});
afterAll(() => Promise.all([first, second, cluster, chat, pager, hook].map((one) => one?.stop())));

describe('backup', () => {
  it('is taken under load, into a private file', async () => {
    let loading = true;
    const load = async () => {
      while (loading)
        await first.client.ended((await first.client.trigger(Array(5).fill({ runner_id: 'busy' })))[4].run_id);
    };
    const [result] = await Promise.all([first.cli('backup', file, '--json').finally(() => (loading = false)), load()]);
    expect(result).toMatchObject(refusal(0, "installation's secret"));
    expect(result.stderr).toContain(`a copy of the installation in ${first.data}.`);
    taken = result.json;
    expect(taken).toMatchObject({ file, bytes: statSync(file).size });
    expect([readdirSync(folder), statSync(file).mode & 0o777]).toEqual([['nightly.backup'], 0o600]);
  });

  it('replaces no other file, and leaves nothing when it fails', async () => {
    const dir = tempFolder();
    writeFileSync(join(dir, 'notes'), 'mine');
    const results = await Promise.all([
      first.cli('backup', join(dir, 'notes')),
      first.cli('backup', join(dir, 'no', 'folder')),
      midwatch(['backup', join(dir, 'a')], outside(first.databaseUrl, { MIDWATCH_SECRET: TEST_SECRET })),
      midwatch(['backup', join(dir, 'b')], outside(cluster.postgres.url)),
      midwatch(['backup', join(dir, 'c')], { env: { MIDWATCH_URL: first.url, MIDWATCH_TOKEN: first.token } }),
      midwatch(['backup', join(dir, 'd'), '--data', join(dir, 'nowhere')]),
    ]);
    expect(results).toMatchObject([
      refusal(1, 'is not a backup'),
      refusal(1, 'Cannot write'),
      refusal(1, 'another MIDWATCH_SECRET'),
      refusal(1, 'holds no Midwatch installation'),
      refusal(64, 'DATABASE_URL and MIDWATCH_SECRET'),
      refusal(69, 'no Midwatch installation'),
    ]);
    expect([readdirSync(dir), readFileSync(join(dir, 'notes'), 'utf8')]).toEqual([['notes'], 'mine']);
  });
});

it('lets a running job finish at SIGTERM, within drain_timeout, and starts no other', async () => {
  const { client } = first;
  await client.trigger(Array(70).fill({ runner_id: 'busy' }));
  await eventually(async () => expect((await client.events({}, 1))[0].position).toBeGreaterThan(taken.events + 200));
  expect(await first.cli('restore', file)).toMatchObject(refusal(1, 'is running'));

  const stopped = first.stop('SIGTERM');
  await eventually(() => expect(first.output()).toContain('Waiting up to 180 s for runs under way'));
  client.release(held);
  expect(await stopped).toBe(0);
  expect(client.lines(waiting)).toEqual([]);

  const later = join(tempFolder(), 'stopped.backup');
  expect(await first.cli('backup', later)).toMatchObject({ code: 0 });
  expect(gunzipSync(readFileSync(later)).toString()).toMatch(new RegExp(`runner.completed.*${held}.*"succeeded"`));
  expect(await first.cli('restore', file)).toMatchObject(refusal(1, 'not empty'));
});

describe('restore', () => {
  it('refuses a cut, altered or newer file before it makes anything', async () => {
    const cut = join(folder, 'cut');
    writeFileSync(cut, readFileSync(file).subarray(0, -20));
    const bad = [
      [cut, 'ends early'],
      [altered('changed', (text) => text.replace('"odd"', '"old"')), 'checksum'],
      [altered('newer', (text) => text.replace('"version":1', '"version":2')), 'newer format'],
      [join(folder, 'absent'), 'Cannot read'],
    ];
    const data = join(folder, 'data');
    const results = await Promise.all(bad.map(([path]) => midwatch(['restore', path, '--data', data])));
    expect(results).toMatchObject(bad.map(([, text]) => refusal(65, text)));
    expect(existsSync(data)).toBe(false);
  });

  describe("elsewhere, beside the broker's store from 200 events later", () => {
    let restored, unstarted, client;

    beforeAll(async () => {
      const data = tempFolder();
      await clockPasses(Date.parse(taken.taken_at) + 3000);
      restored = await midwatch(['restore', file, '--data', data, '--json']);
      unstarted = await midwatch(['status', '--data', data]);
      cpSync(join(first.data, 'nats'), join(data, 'nats'), { recursive: true });
      for (const receiver of [chat, pager, hook]) Object.assign(receiver, { answer: 200, deliveries: [] });
      second = await startUp({ data });
      client = second.client;
    });

    it('is not taken for an empty folder before its first start', () => {
      expect(unstarted).toMatchObject(refusal(69, 'not been started yet'));
    });

    it('says what it ended, and warns of keys and spend', () => {
      expect(restored).toMatchObject({ code: 0, stderr: expect.stringMatching(/warning: .* keys .* spend/) });
      expect(restored.json).toMatchObject({
        ...{ events: taken.events, runners_with_skipped_slots: 1, uncertain_outputs: 1, uncertain_notices: 2 },
        ...{ parked_dead_letters: 1, left_out: [] },
      });
    });

    it('works with its secrets, tokens, probers and output', async () => {
      const [before] = await client.runs({ runner: 'secret' });
      expect(await client.printed(before.run_id)).toBe('a\tb\n\\.\n');
      writeFileSync(join(first.client.dir, 'word'), '');
      await client.finish('secret');
      expect(first.client.lines('word')).toEqual(['tab\tand back\\slash ✓']);

      expect(second.token).toBe(first.token);
      const asReader = await second.api('GET', '/api/v1/runs', undefined, { authorization: `Bearer ${reader}` });
      expect(asReader.status).toBe(200);
      const moved = new SigningProber(second.url, prober.id, prober.key);
      expect((await moved.poll()).assignments).toMatchObject([{ monitor: 'site' }]);
      const attempt = { monitor: 'site', revision: 1, slot: 1, probe: 'far', number: 1, passed: true, duration_ms: 5 };
      expect(await moved.report([attempt])).toEqual(['accepted']);
    });

    it('loses unfinished runs with no retry, and frees their line', async () => {
      const next = await client.start('held');
      first.client.release(next);
      await client.reaches(next, 'succeeded');
      const lost = { status: 'lost', error: expect.stringContaining('may have finished since') };
      expect(await client.history('held')).toMatchObject([
        { run_id: held, ...lost, attempts: [{ status: 'lost' }] },
        { run_id: waiting, ...lost, attempts: [] },
        { run_id: next },
      ]);
      expect([first.client.lines(held).length, first.client.lines(waiting)]).toEqual([1, []]);
      expect((await client.runs({ runner: 'busy' })).filter(({ ended_at }) => !ended_at)).toEqual([]);
    });

    it('skips the missed slots, even under catch_up: all', async () => {
      const after = Date.parse(taken.taken_at);
      await client.hasRuns('ticks', 2, ({ slot, status }) => status === 'succeeded' && Date.parse(slot) > after);
      const since = (await client.settle('ticks')).filter(({ slot }) => Date.parse(slot) > after + 1000);
      const resumed = since.findIndex(({ status }) => status !== 'skipped');
      expect(since[resumed - 1]).toMatchObject({ error: expect.stringContaining('may have run since') });
      expect(Date.parse(since[resumed].slot)).toBeGreaterThan(after + 3000);
      assertConsecutiveSlots(since.slice(resumed - 1), 1000);
    });

    it('leaves pending effects to a person, and sends only the page again', async () => {
      await eventually(() => expect(pager.deliveries.map(({ body }) => body.kind)).toEqual(['page']));
      expect(await client.outputs({ runner: 'sends' })).toMatchObject([{ status: 'uncertain' }]);
      expect(await client.deadLetters()).toMatchObject([{ subject: 'picky', status: 'parked' }]);
      expect((await client.outbox()).filter(({ subject }) => subject === '[log] drafts')).toHaveLength(1);
      expect([chat.deliveries, hook.deliveries]).toEqual([[], []]);
    });

    it('B3: puts every new event on the feed, and its rows are those of its log', async () => {
      await client.pauseMonitor('site');
      await client.finish('busy');
      await feedMatchesLog(second.natsUrl, client);
      expect(await second.cli('replay', '--verify')).toMatchObject({ code: 0 });
    });
  });

  it('fills an outside database only with the right secret, while no service runs, and only once', async () => {
    const { url } = cluster.postgres;
    const restore = (env) => midwatch(['restore', file], outside(url, env));
    expect(await restore({ MIDWATCH_SECRET: TEST_SECRET })).toMatchObject(refusal(64, '--print-secret'));
    expect(await tablesIn(url)).toEqual([]);
    expect(await midwatch(['restore', file, '--print-secret'])).toMatchObject({ code: 0, stdout: `${secret}\n` });

    const unused = await cluster.serve(['relay']);
    expect(await restore()).toMatchObject(refusal(1, 'Stop every service'));
    await unused.stop();
    expect(await restore()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Restored ${taken.events} events`),
    });
    expect(await restore()).toMatchObject(refusal(1, 'not empty'));
    await expect(sql(url, 'truncate events')).rejects.toThrow('append-only');

    const again = join(tempFolder(), 'outside.backup');
    const [{ head }] = await sql(url, 'select max(position)::integer as head from events');
    const { host, pathname } = new URL(url);
    expect(await midwatch(['backup', again, '--json'], outside(url))).toMatchObject({
      json: { events: head },
      stderr: expect.stringContaining(`DATABASE_URL, ${host}${pathname}.`),
    });
  });

  it('has the projector start over if a read model was missing', async () => {
    const [damaged, url] = [join(tempFolder(), 'damaged.backup'), await cluster.postgres.createDatabase()];
    await sql(cluster.postgres.url, 'drop table read_models.runs');
    await midwatch(['backup', damaged], outside(cluster.postgres.url));
    expect(await midwatch(['restore', damaged], outside(url))).toMatchObject({ code: 0 });
    const { client } = await cluster.serve(['gateway', 'relay', 'projector'], outside(url));
    await client.reaches(held, 'lost');
  });
});

describe('an upgrade', () => {
  let automatic;

  it('under up takes a backup and then migrates', async () => {
    const undone = 'ReadModels1798200000002';
    await sql(second.databaseUrl, `drop schema read_models cascade; delete from migrations where name = '${undone}'`);
    await second.stop();
    second = await startUp({ data: second.data });
    automatic = join(second.data, 'backups', `before-${undone}.backup`);
    expect(second.output()).toContain(automatic);
    expect(gunzipSync(readFileSync(automatic)).toString()).not.toContain('"table":"runs"');
    expect(await tablesIn(second.databaseUrl)).toContainEqual({ tablename: 'runs' });
  });

  it('is refused by an older version, which names that backup', async () => {
    await sql(second.databaseUrl, "insert into migrations (timestamp, name) values (1, 'FromTheFuture')");
    const servers = outside(second.databaseUrl, { NATS_URL: second.natsUrl });
    expect(await midwatch(['serve', 'relay'], servers)).toMatchObject(refusal(1, 'newer Midwatch (FromTheFuture)'));
    await second.stop();
    expect(await midwatch(['up', '--data', second.data])).toMatchObject(refusal(1, `midwatch restore ${automatic}`));
  });

  it('follows the restore of a backup with an older schema', async () => {
    const url = await cluster.postgres.createDatabase();
    expect(await midwatch(['restore', automatic], outside(url))).toMatchObject({ code: 0 });
    expect(await sql(url, 'select name from migrations')).toHaveLength(MIGRATIONS.length);
    expect(await tablesIn(url)).toContainEqual({ tablename: 'runs' });
  });
});
