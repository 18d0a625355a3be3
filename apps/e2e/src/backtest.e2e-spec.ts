import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SigningProber, eventually, report, sql, startCluster, startReceiver } from '#libs/testing';

const CANARY = 'http://127.0.0.1:9/canary';
/** Outages of two, three and five slots, and a single failure. */
const SLOTS = 'FFPPFFFPPFFFFFPPFPP';
let cluster, main, pager, prober;

const documents = ({ monitor, runner, idle, settings } = {}) => [
  {
    channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } },
    external_check_url: CANARY,
    ...settings,
  },
  {
    ...{
      monitor: 'api',
      http: { url: 'http://127.0.0.1:9/' },
      interval: '1s',
      timeout: '1s',
      retries: 0,
      window: '10m',
    },
    ...{ probes: { home: { prober: prober.id } }, alerts: { page: 'pager' }, ...monitor },
  },
  { runner: 'flaky', entrypoint: 'exit 1', alerts: { page: 'pager', stopped_after: 2 }, ...runner },
  {
    ...{ runner: 'idle', entrypoint: report({ produced: 1 }), alerts: { page: 'pager' } },
    ...{ health: { every: '1s', productivity: { window: '3s', min: 1 } }, ...idle },
  },
];
function fileWith(edits) {
  const file = join(main.client.dir, 'midwatch.yaml');
  writeFileSync(
    file,
    documents(edits)
      .map((body) => JSON.stringify(body))
      .join('\n---\n'),
  );
  return file;
}
const backtest = (edits, ...flags) => main.cli('backtest', fileWith(edits), ...flags);
const sent = (subject) =>
  pager.deliveries.flatMap(({ body }) =>
    body.kind === 'page' && body.incident.subject === subject ? body.incident : [],
  );
const paged = (subject, count) => eventually(() => expect(sent(subject)).toHaveLength(count));

beforeAll(async () => {
  [cluster, pager] = await Promise.all([startCluster(), startReceiver()]);
  main = await cluster.serve([
    'gateway',
    'ingest',
    'relay',
    'projector',
    'scheduler',
    'executor',
    'alerter',
    'checker',
  ]);
  prober = await SigningProber.create(main, 'home');
  expect((await main.cli('apply', fileWith())).code).toBe(0);

  const probing = async () => {
    for (const [slot, outcome] of [...SLOTS].entries()) {
      const attempt = {
        monitor: 'api',
        revision: 1,
        slot,
        probe: 'home',
        number: 1,
        duration_ms: 1,
        canary_passed: true,
      };
      await eventually(async () =>
        expect(await prober.report([{ ...attempt, passed: outcome === 'P' }])).toEqual(['accepted']),
      );
      await paged('api', SLOTS.slice(0, slot + 1).match(/FF+/g)?.length ?? 0);
    }
  };
  const running = async () => {
    for (let count = 0; count < 3; count++) await main.client.finish('flaky');
    await Promise.all([paged('flaky', 1), paged('idle', 1)]);
    await main.client.pause('idle');
  };
  await Promise.all([probing(), running()]);
});
afterAll(() => Promise.all([cluster?.stop(), pager?.stop()]));

it('finds no difference in an unchanged file', async () => {
  const { code, json, stderr } = await backtest({}, '--since', '30d', '--json');
  expect([code, json, stderr]).toEqual([0, { added: [], dropped: [], moved: [] }, '']);
  expect((await backtest({})).stdout).toMatch(/^No difference in the 5 pages since \S+\.\n$/);
});

it('simulates the pages that were really sent', async () => {
  // These edits drop every page, so what is dropped is all that the unchanged definitions gave.
  const never = { monitor: { confirm: 50 }, runner: { time_bounded: false }, idle: { health: { every: '1s' } } };
  const { json } = await backtest(never, '--json');
  expect(json).toMatchObject({ added: [], moved: [] });
  expect(json.dropped).toHaveLength(5);

  const events = await main.client.log({ type: 'outage.opened,runner.completed,check.failed' });
  const timesOf = (subject) => events.filter((event) => event.subject === subject).map(({ time }) => time);
  const droppedOf = (subject) => json.dropped.filter((page) => page.subject === subject);
  for (const subject of ['api', 'flaky', 'idle'])
    expect(droppedOf(subject).map((page) => page.class)).toEqual(sent(subject).map((incident) => incident.class));
  expect(droppedOf('api').map(({ at }) => at)).toEqual(timesOf('api'));
  expect(droppedOf('flaky')[0].at).toBe(timesOf('flaky')[1]);
  const [saved] = await main.client.log({ type: 'runner.saved', subject: 'idle' });
  expect(Date.parse(droppedOf('idle')[0].at) - Date.parse(saved.time)).toBe(3000);
});

it('lists exactly the pages of the shorter outages when confirm is raised, and writes nothing', async () => {
  const stored = () =>
    sql(
      cluster.postgres.url,
      "select (select count(*) from secrets) as secrets, count(*) from events where type like '%.saved'",
    );
  const before = await stored();
  const edits = {
    monitor: { confirm: 4, timeout: '2s' },
    settings: { channels: { pager: { type: 'webhook', url: `${pager.url}/new`, secret: pager.secret } } },
  };
  const [two, three, five] = (await main.client.log({ type: 'outage.opened' })).map(({ time }) => time);
  const arrivals = await main.client.log({ type: 'attempts.recorded' });
  const page = (at) => ({ subject: 'api', class: 'monitor', at });
  expect((await backtest(edits, '--json')).json).toEqual({
    added: [],
    dropped: [page(two), page(three)],
    moved: [{ ...page(arrivals[SLOTS.indexOf('FFFF') + 3].time), was_at: five }],
    unjudged: [
      { subject: 'midwatch', key: 'channels', reason: expect.any(String) },
      { subject: 'api', key: 'timeout', reason: expect.any(String) },
    ],
  });

  const { stdout, stderr } = await backtest(edits);
  expect(stdout).toMatch(
    /^CHANGE\tSUBJECT\tCLASS\tAT\tWAS\n(dropped\tapi\tmonitor\t\S+\t-\n){2}moved\tapi\tmonitor\t\S+\t\S+ \(\+\d+s\)\n/,
  );
  expect(stdout).toMatch(/5 pages since \S+ would have been 3: 0 added, 2 dropped, 1 moved\.\n$/);
  expect(stderr).toMatch(/the edit of timeout in api is left out of the backtest: [^]*first page/);
  expect(await stored()).toEqual(before);
  expect(sent('api')).toHaveLength(3);
});

it('refuses a bad period and a definition that apply would refuse', async () => {
  expect(await backtest({}, '--since', 'a month')).toMatchObject({ code: 64, stderr: expect.stringContaining('30d') });
  const refused = await backtest({ monitor: { probes: { home: { prober: 'nobody' } } } });
  expect(refused).toMatchObject({ code: 65, stderr: expect.stringContaining('does not exist') });
});
