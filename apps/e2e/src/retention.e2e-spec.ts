import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readFileSync, writeFileSync } from 'node:fs';
import { NO_PROGRESS } from '#libs/contracts';
import { STREAM_KINDS } from '#libs/host';
import { applyMonitors, monitorFileStream, pauseMonitor, receiveAttempts } from '#libs/monitors';
import { applyDefinitions, endAttempt, startAttempt, triggerRun } from '#libs/runs';
import { recordSize } from '#libs/storage';
import {
  Scenario,
  definitionOf,
  eventually,
  sql,
  startCluster,
  startUp,
  streamMessages,
  tempFolder,
} from '#libs/testing';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const TODAY = Math.floor(Date.now() / DAY) * DAY;
const CANARY = 'http://127.0.0.1:9/canary';
const env = { MIDWATCH_RETENTION_EVERY_MS: '200' };
let cluster, main;

const fileOf = (monitor, keys) => ({
  ...{ monitor, http: { url: 'http://127.0.0.1:9/' }, interval: 3600, timeout: 10, retries: 0, window: 7200 },
  ...{ confirm: 2, recover: 2, production: true, public: false, blind_after: 86_400 },
  ...{ probes: { home: { prober: 'local' } }, alerts: {}, ...keys },
});

/** Twenty days of an installation's life, as its own decisions record them. */
function history() {
  const log = new Scenario(STREAM_KINDS, TODAY - 20 * DAY);
  const names = ['api', 'web', 'retired'];
  const monitors = names.map((name) => ({ definition: fileOf(name), file: null }));
  log.when(applyMonitors, { monitors, remove: [], externalCheckUrl: CANARY, by: 'ada' });
  log.when(applyDefinitions, { runners: [{ definition: definitionOf('sync'), file: null }], remove: [], by: 'ada' });
  const run = (run_id) => {
    log.when(triggerRun, { runner: 'sync', run_id, by: 'ada' });
    log.when(startAttempt, { run_id, executor: 'one', prompt_version: '1' });
    const result = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
    log.when(endAttempt, { run_id, attempt: 1, result });
  };
  for (let slot = 0; (log.now += HOUR) < Date.now(); slot++) {
    const attempts = names.map((monitor, index) => ({
      ...{ monitor, revision: 1, slot, probe: 'home', number: 1, canary_passed: true },
      ...{ passed: monitor !== 'api' || slot % 100 < 97, duration_ms: 10 * index + (slot % 7) },
    }));
    log.given(...receiveAttempts(log.read, { prober: 'local', attempts }, new Date(log.now)).events);
    if (slot === 30) run('run_old');
    if (slot === 60) log.when(pauseMonitor, { monitor: 'retired', by: 'ada' });
    if (slot === 270) run('run_young');
    if (slot === 400) log.when(recordSize, 1_000_000);
  }
  expect(log.read(monitorFileStream, 'retired').paused).toBe(true);
  return log.history;
}

const query = (text, values) => sql(cluster.postgres.url, text, values);
const get = async (path) => {
  const { status, body } = await main.api('GET', `/api/v1${path}`);
  expect([path, status]).toEqual([path, 200]);
  return body;
};
const finding = async (name) => (await main.client.doctor()).find(({ check }) => check === name);
const oldestBatch = async () =>
  (await query("select min(time) as time from events where type = 'attempts.recorded'"))[0].time.getTime();
const passesHead = (service) =>
  eventually(async () => {
    const behind = 'select (select max(position) from events) - position as lag from cursors where service = $1';
    expect((await query(behind, [service])).map(({ lag }) => Number(lag))).toEqual([0]);
  });
const shown = () =>
  Promise.all(
    ['api', 'web', 'retired'].map(async (name) => {
      const { days, incidents } = await get(`/monitors/${name}/uptime`);
      const { points } = await get(`/monitors/${name}/latency?period=30d`);
      const [{ snapshot }] = await query('select snapshot from streams where name = $1', [`monitor/${name}`]);
      // Today's share moves with the clock.
      return {
        monitor: await get(`/monitors/${name}`),
        days: days.slice(1, -1),
        incidents,
        points,
        state: JSON.parse(snapshot),
      };
    }),
  );
const verifies = async () => {
  await passesHead('projector');
  const { json } = await main.cli('replay', '--verify', '--json');
  expect(json.rebuilt.filter(({ differences }) => differences > 0)).toEqual([]);
};

describe('with twenty days of history', () => {
  let before;

  beforeAll(async () => {
    cluster = await startCluster(env);
    main = await cluster.serve(['gateway']);
    await query(
      `insert into events (position, time, size, type, subject, traceparent, data)
       select position, time, octet_length(data::text), type, subject, traceparent, data
       from json_to_recordset($1) as e (position bigint, time timestamptz, type text, subject text, traceparent text, data json)`,
      [JSON.stringify(history())],
    );
    await query(
      `insert into run_output select id, 1, 0, 5, 'hello' from unnest(array['run_old', 'run_young']) id;
       insert into run_steps select run_id, 1, 1, now(), 2, '{}' from run_output;
       insert into cursors select 'alerter', min(position) from events where time >= '${new Date(TODAY - 19 * DAY).toISOString()}'`,
    );
    expect((await main.cli('replay')).code).toBe(0);
    await cluster.serve(['relay', 'projector', 'scheduler', 'digest']);
    await passesHead('projector');
    before = await shown();
    expect(before.map(({ points }) => points.length > 25)).toEqual([true, true, true]);
  });
  afterAll(() => cluster?.stop());

  it("shows the database's growth, and that it cannot see an outside server's disk", async () => {
    expect((await finding('growth')).detail).toMatch(/holds [\d.]+ MiB, and grows by [\d.]+ MiB a day/);
    expect(await finding('disk')).toMatchObject({
      level: 'warning',
      fix: expect.stringContaining('MIDWATCH_DISK_PATH'),
    });
    expect(await finding('retention')).toBeUndefined();
  });

  it('deletes nothing that a service has yet to pass', async () => {
    await main.client.save({ retention: '10d' });
    await eventually(async () => expect((await finding('retention')).detail).toContain('the alerter has not passed'));
    expect(await oldestBatch()).toBe(TODAY - 19 * DAY);
    expect(await main.client.printed('run_old')).toBe('hello');
  });

  it('deletes whole days of attempts, and old output and transcripts, and leaves all else as it was', async () => {
    await cluster.serve(['alerter']);
    await eventually(async () => expect(await oldestBatch()).toBe(TODAY - 10 * DAY));
    expect(await query('select run_id from run_output union all select run_id from run_steps')).toEqual([
      { run_id: 'run_young' },
      { run_id: 'run_young' },
    ]);
    expect(await main.client.printed('run_old')).toMatch(/^\[midwatch: retention has deleted/);
    expect((await main.client.run('run_old')).status).toBe('succeeded');
    expect((await finding('retention')).level).toBe('ok');
    expect(await shown()).toEqual(before);
  });

  it('rebuilds the same charts, uptime and states from what is left', async () => {
    await verifies();
    expect((await main.cli('replay')).code).toBe(0);
    expect(await shown()).toEqual(before);
  });

  it('backtests the attempts that are left, and says where they start', async () => {
    const documents = [{ file: '/api.yaml', body: fileOf('api', { confirm: 4, alerts: undefined }) }];
    let result;
    for await (const message of main.client.backtest({ documents })) result = message.result;
    expect(Date.parse(result.since)).toBeGreaterThan(TODAY - 10 * DAY);
    expect(result.unjudged.filter(({ key }) => key === null)).toEqual([]);
    const file = join(tempFolder(), 'api.yaml');
    writeFileSync(file, JSON.stringify(documents[0].body));
    const stderrSince = async (duration) => (await main.cli('backtest', file, '--since', duration)).stderr;
    expect(await stderrSince('30d')).toContain('note: retention has deleted older attempts, so the period starts at');
    expect(await stderrSince('1h')).not.toContain('retention');
    const outages = (await main.client.log({ type: 'outage.opened' })).filter(({ time }) => time >= result.since);
    expect(result).toMatchObject({
      added: [],
      moved: [],
      dropped: outages.map(({ time }) => ({ class: 'monitor', at: time })),
    });
    expect(outages.length).toBeGreaterThan(1);
  });

  it('deletes nothing that the stream holds', async () => {
    const [first] = await streamMessages(cluster.nats.url, 'MIDWATCH_EVENTS');
    await main.client.save({ retention: '2d' });
    await eventually(async () => expect((await finding('retention')).detail).toContain('MIDWATCH_EVENTS holds them'));
    expect(await oldestBatch()).toBe(Math.floor(Date.parse(JSON.parse(first.text).time) / DAY) * DAY);
  });

  it('gives the feed, the stream and a service that starts over a tombstone at each deleted position', async () => {
    const reply = await fetch(`${main.url}/api/v1/events/stream?after=0`, {
      headers: { authorization: `Bearer ${main.token}` },
    });
    let text = '';
    for await (const chunk of reply.body.pipeThrough(new TextDecoderStream()))
      if ((text += chunk).includes('\nid: 400\n')) break;
    const fed = [...text.matchAll(/^data: (.*)\n\n/gm)].map(([, json]) => JSON.parse(json)).slice(0, 399);
    expect(fed.map(({ position }) => position)).toEqual(fed.map((_, index) => index + 1));
    const kept = await query('select position::integer, type from events where position < 400 order by position');
    expect(fed.filter(({ type }) => type !== 'event.erased')).toMatchObject(kept);
    expect(kept.length).toBeLessThan(150);

    expect((await main.cli('replay', '--stream')).code).toBe(0);
    const streamed = (await streamMessages(cluster.nats.url, 'MIDWATCH_EVENTS')).map((message) =>
      JSON.parse(message.text),
    );
    expect(streamed.slice(0, 399)).toEqual(fed);

    await cluster.killServices();
    await query("delete from cursors where service = 'scheduler'");
    main = await cluster.serve(['gateway', 'relay', 'projector', 'scheduler', 'alerter', 'digest']);
    await passesHead('scheduler');
  });

  it('exports the rollups and no checkpoint, and erases both', async () => {
    const file = join(main.client.dir, 'history.jsonl.gz');
    expect((await main.cli('export', file)).code).toBe(0);
    const archive = gunzipSync(readFileSync(file)).toString();
    expect([archive.includes('monitor.rolled_up'), archive.includes('monitor.checkpointed')]).toEqual([true, false]);

    const erased = await main.cli('erase', 'retired', '--yes');
    expect(erased.code === 0 || erased.stderr).toBe(true);
    expect(await query("select id from read_models.latency where id like '%/retired'")).toEqual([]);
    await verifies();
  });
});

it('pages under `up` when the disk has too little room', async () => {
  const up = await startUp({ env: { MIDWATCH_DISK_RESERVE_MB: String(2 ** 30) } });
  try {
    await eventually(async () =>
      expect(await up.client.outbox()).toMatchObject([
        { kind: 'page', incident: { subject: 'midwatch', class: 'disk' } },
      ]),
    );
    expect(await up.client.doctor()).toContainEqual(expect.objectContaining({ check: 'disk', level: 'error' }));
  } finally {
    await up.stop();
  }
});
