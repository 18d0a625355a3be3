import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { HOLD, eventually, report, sql, startCluster, startReceiver } from '#libs/testing';

const env = {
  MIDWATCH_START_LIMIT_MS: '8000',
  MIDWATCH_CHECKER_SILENCE_MS: '15000',
  MIDWATCH_CHECK_TIMEOUT_MS: '60000',
};
const statuses = new Map();
const dependency = createServer(({ url }, response) => {
  if (url !== '/hang') response.writeHead(statuses.get(url) ?? 200).end();
});
let cluster;
let main;
let client;
let pager;
let base;
let executor;
let doomed;

beforeAll(async () => {
  [cluster, pager] = await Promise.all([
    startCluster(env),
    startReceiver(),
    once(dependency.listen(0, '127.0.0.1'), 'listening'),
  ]);
  base = `http://127.0.0.1:${dependency.address().port}`;
  // The pool `default` has an executor in a process of its own, to be stopped. Most tests use the pool `near`.
  [main, executor, doomed] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'alerter', 'checker']),
    cluster.serve(['executor']),
    cluster.serve(['checker', 'executor'], { args: ['--pool', 'far'] }),
    cluster.serve(['checker', 'executor'], { args: ['--pool', 'near'] }),
  ]);
  ({ client } = main);
  await client.save({ channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } });
});
afterAll(async () => {
  dependency.close().closeAllConnections();
  await Promise.all([cluster?.stop(), pager?.stop()]);
});

const save = (runbook) => client.save({ entrypoint: 'true', pool: 'near', alerts: { page: 'pager' }, ...runbook });
const write = (name, text = '') => writeFileSync(join(client.dir, name), text);
const codeOf = async (runner) => (await client.check(runner)).exit_code;
const gives = (runner, code) =>
  eventually(async () => expect(await client.check(runner)).toMatchObject({ exit_code: code }));
const logged = (subject, type) =>
  eventually(async () => {
    const events = await client.log({ subject, type });
    expect(events).not.toEqual([]);
    return events.map(({ data }) => data);
  });
const sent = (kind, subject, text = '') =>
  eventually(() =>
    expect(pager.deliveries.map(({ body }) => body)).toContainEqual({
      kind,
      incident: expect.objectContaining({ subject }),
      text: expect.stringContaining(text),
    }),
  );

it.concurrent('check gives 0, and 3, 4 or 6 for the dependency that is down', async () => {
  const state_store = await cluster.postgres.createDatabase();
  const readiness = ['model', 'tool'].map((kind) => ({ name: kind, kind, url: `${base}/${kind}` }));
  await save({ runner: 'needy', state_store, health: { readiness } });
  expect(await codeOf('needy')).toBe(0);
  expect(await client.log({ subject: 'needy', type: 'check.failed,check.passed' })).toEqual([]);

  statuses.set('/tool', 401);
  expect(await main.cli('check', 'needy')).toMatchObject({ code: 6, stdout: expect.stringContaining('HTTP 401') });
  await sql(cluster.postgres.url, `drop database ${new URL(state_store).pathname.slice(1)} with (force)`);
  expect(await codeOf('needy')).toBe(4);
  statuses.set('/model', 503);
  expect(await codeOf('needy')).toBe(3);
  expect((await main.api('POST', '/api/v1/runners/nobody/check')).status).toBe(404);
});

it.concurrent('a job that exits 0 and produces nothing pages, while another check hangs', async () => {
  await save({ runner: 'hung', health: { every: '1s', readiness: [{ name: 'slow', url: `${base}/hang` }] } });
  const entrypoint = `[ -e supplied ] || exit 0; ${report({ produced: 2 })}`;
  await save({ runner: 'idle', entrypoint, health: { every: '1s', productivity: { window: '5s', min: 2 } } });
  expect(await client.finish('idle')).toMatchObject({ status: 'succeeded' });
  await sent('page', 'idle', '0 produced in the last 5s; expected at least 2');
  expect(await codeOf('idle')).toBe(5);

  write('supplied');
  await eventually(async () => {
    await client.finish('idle');
    expect(await codeOf('idle')).toBe(0);
  });
  await sent('resolved', 'idle');
});

it.concurrent('productivity is counted in the artifact, and stops applying with the runner', async () => {
  const state_store = await cluster.postgres.createDatabase();
  await sql(state_store, 'create table rows (n int)');
  const productivity = { window: '1s', sql: 'select count(*) from rows' };
  await save({ runner: 'rows', state_store, health: { every: '1s', productivity } });
  await gives('rows', 5);
  await sql(state_store, 'insert into rows values (1)');
  expect(await codeOf('rows')).toBe(0);
  await sql(state_store, 'delete from rows');
  expect(await codeOf('rows')).toBe(5);
  await save({ runner: 'rows' });
  await eventually(async () => {
    const events = await client.log({ subject: 'rows', type: 'check.failed,check.passed' });
    expect(events.at(-1).type).toBe('check.passed');
  });
});

it.concurrent('with the executor stopped, a stale heartbeat and a late start page', async () => {
  const entrypoint = `while ${report({ heartbeat: 'step' })}; do sleep 0.2; done & ${HOLD}`;
  await save({ runner: 'stuck', pool: 'default', entrypoint, health: { step_interval: '1s' } });
  await save({ runner: 'queued', pool: 'default' });
  await save({ runner: 'in-line', entrypoint: HOLD });
  const line = [await client.start('in-line'), await client.start('in-line')];
  const id = await client.start('stuck');
  await client.held(id);
  await gives('stuck', 0);

  process.kill(executor.pid, 'SIGSTOP');
  await client.start('queued');
  await sent('page', 'stuck', `CLASS liveness\nRUN   ${id}`);
  await eventually(async () =>
    expect((await client.check('stuck')).results).toContainEqual(
      expect.objectContaining({ name: 'heartbeat', passed: false, detail: expect.stringContaining(id) }),
    ),
  );
  expect(await codeOf('stuck')).toBe(2);
  await sent('page', 'queued', 'has waited for an executor of the pool default');
  // It has waited longer still, but behind its own runner's run.
  expect([(await client.run(line[1])).status, await codeOf('in-line')]).toEqual(['queued', 0]);
  for (const waiting of line) client.release(waiting);

  process.kill(executor.pid, 'SIGCONT');
  client.release(id);
  await sent('resolved', 'queued');
});

it.concurrent('a silent checker pages, and check gives 2', async () => {
  await save({ runner: 'unseen', pool: 'far', health: { every: '1h' } });
  await gives('unseen', 0);
  await doomed.kill();
  expect(await client.check('unseen')).toMatchObject({ exit_code: 2, results: [{ name: 'checker' }] });
  await sent('page', 'unseen', 'the checker of the pool far has been silent');
});

it.concurrent('drift freezes the runner, and a count that cannot be taken does not', async () => {
  const reconcile = { source: { command: 'cat source' }, destination: { files: 'copy-*' }, every: '1s' };
  await save({ runner: 'copier', reconcile });
  const [{ layer, failures }] = await logged('copier', 'check.failed');
  expect([layer, failures[0].detail]).toEqual([
    'readiness',
    expect.stringContaining('the source could not be counted'),
  ]);

  write('copy-1');
  write('source', '1\n');
  expect((await logged('copier', 'runner.reconciled'))[0]).toMatchObject({ source: 1, destination: 1 });
  expect(await client.log({ subject: 'copier', type: 'runner.frozen' })).toEqual([]);
  write('copy-2');
  await sent('page', 'copier', 'drift: the source has 1 and the destination has 2');
  expect(await client.finish('copier')).toMatchObject({ status: 'refused', refused_by: 'frozen' });
});

it.concurrent('sees a flag and an expiring credential between runs', async () => {
  const expires = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
  const flag = join(client.dir, 'disabled');
  await save({
    runner: 'flagged',
    kill_switch: `file://${flag}`,
    credentials: [{ name: 'api', expires }],
    health: { every: '1s' },
  });
  expect(await logged('flagged', 'credential.expiring')).toMatchObject([{ credential: 'api', expires }]);
  write('disabled');
  expect(await logged('flagged', 'runner.killed')).toMatchObject([{ source: 'flag' }]);
  rmSync(flag);
  await logged('flagged', 'runner.revived');
});
