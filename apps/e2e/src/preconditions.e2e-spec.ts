import { once } from 'node:events';
import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { HOLD, eventually, report, startUp } from '#libs/testing';

let up;
let client;
let server;
let base;
/** The status that the loopback server gives for each path. Others get 404. */
const statuses = {};

const path = (name) => join(client.dir, name);
const write = (name, text = '') => writeFileSync(path(name), text);
/** A runner whose command leaves a line in the file of its name. */
const save = (runner, keys, then = 'true') =>
  client.save({ runner, entrypoint: `echo ran >> ${runner}; ${then}`, ...keys });
const exitCode = async (runner, ...flags) => (await up.cli('run', runner, '--wait', ...flags)).code;
const incidentsOf = async (subject) => (await client.incidents()).filter((incident) => incident.subject === subject);

beforeAll(async () => {
  server = createServer((request, response) => response.writeHead(statuses[request.url] ?? 404).end('{"rows": 3}'));
  [up] = await Promise.all([startUp(), once(server.listen(0, '127.0.0.1'), 'listening')]);
  client = up.client;
  base = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => Promise.all([up?.stop(), server?.close()]));

it.concurrent('refuses in the stated order, each with its exit code, and never starts the command', async () => {
  write('order.flag');
  write('order.json', '{"rows": "many"}');
  write('order.schema.json', JSON.stringify({ properties: { rows: { type: 'integer' } } }));
  await save('order', {}, report({ usage: { usd: 1 } }, { error: { class: 'state', symptom: 'drift' } }));
  await client.finish('order');
  const keys = {
    kill_switch: `file://${path('order.flag')}`,
    credentials: [{ name: 'ledger', env: 'API_TOKEN', expires: '2020-01-01' }],
    env: { API_TOKEN: '${ORDER_TOKEN}' },
    input: { file: 'order.json', schema: 'order.schema.json', max_age: '1h' },
    budget: { per_day_usd: 1 },
    health: { readiness: [{ name: 'model', kind: 'model', url: `${base}/order` }] },
  };
  const change = (changes) => save('order', Object.assign(keys, changes));
  await change({});

  expect(await exitCode('order')).toBe(10);
  rmSync(path('order.flag'));
  expect(await exitCode('order')).toBe(15);
  await up.cli('unfreeze', 'order');
  expect(await exitCode('order')).toBe(11);
  await change({ credentials: [{ name: 'ledger', env: 'API_TOKEN', expires: '2999-01-01' }] });
  expect(await client.finish('order')).toMatchObject({ refused_by: 'credential', failure_class: 'tool' });
  await client.setSecret('ORDER_TOKEN', 'a-token-of-some-length');
  utimesSync(path('order.json'), 1000, 1000);
  expect(await exitCode('order')).toBe(12);
  write('order.json', '\ufeff{"rows": 3}\r\n');
  utimesSync(path('order.json'), 1000, 1000);
  expect(await exitCode('order')).toBe(13);
  write('order.json', '{"rows": 3}');
  expect(await exitCode('order')).toBe(14);
  await change({ budget: { per_day_usd: 2 } });
  expect(await exitCode('order')).toBe(16);
  expect(client.lines('order')).toHaveLength(1);

  statuses['/order'] = 200;
  expect(await exitCode('order')).toBe(0);
  expect(client.lines('order')).toHaveLength(2);
  expect(await client.log({ subject: 'order', type: 'runner.completed' })).toHaveLength(2);
});

it.concurrent('does the work once for twenty concurrent triggers with one key', async () => {
  const keys = { overlap: 'allow', idempotency_key: 'sha256(input.invoice + prompt_version)', prompt_version: 'v1' };
  await save('once', keys, 'sleep 0.5');
  const ids = await Promise.all(Array.from({ length: 20 }, (_, noise) => client.start('once', { invoice: 17, noise })));
  const runs = await Promise.all(ids.map((id) => client.ended(id)));
  expect(runs.map(({ status }) => status).sort()).toEqual([...Array(19).fill('skipped'), 'succeeded']);
  expect(client.lines('once')).toHaveLength(1);

  expect(await exitCode('once', '--input', '{"invoice": 17}', '--force')).toBe(0);
  expect(client.lines('once')).toHaveLength(2);
  expect(await client.finish('once', { invoice: 18 })).toMatchObject({ status: 'succeeded' });
  expect(await client.finish('once', {})).toMatchObject({ refused_by: 'input_schema' });
});

it.concurrent('takes each trigger that brings no input for work of its own', async () => {
  await save('bare', { idempotency_key: 'sha256(input_revision + prompt_version)', on: [{ event: 'site.deployed' }] });
  for (const data of [undefined, {}, { build: 7 }, { build: 7 }])
    await up.api('POST', '/api/v1/events', { type: 'site.deployed', data });
  await client.hasRuns('bare', 4, ({ ended_at }) => ended_at !== null);
  for (const input of [undefined, undefined, null, null]) await client.finish('bare', input);
  const statuses = (await client.history('bare')).map(({ status }) => status);
  expect(statuses).toEqual([...Array(3).fill('succeeded'), 'skipped', ...Array(4).fill('succeeded')]);
});

it.concurrent("does not let an input of null stand in for the runbook's", async () => {
  await save('unfed', { input: { file: 'absent.json' } });
  expect(await client.finish('unfed', null)).toMatchObject({ refused_by: 'input_stale' });
});

it.concurrent('hands the job no input that is broken, garbled or rounded', async () => {
  await save('exact', { input: { file: 'exact.json' } }, 'cat "$MIDWATCH_CONTEXT"');
  const inputOf = async ({ run_id }) => JSON.parse(await client.printed(run_id)).input;
  write('exact.json', '{"id": 9007199254740993}');
  expect(await inputOf(await client.finish('exact'))).toEqual({ id: '9007199254740993' });
  const { body } = await up.api('POST', '/api/v1/runners/trigger', '{"runner_id": "exact", "input": 9007199254740995}');
  expect(await inputOf(await client.ended(body.run_id))).toBe('9007199254740995');
  for (const content of ['{"id": 1,', Buffer.from('{"name": "café"}', 'latin1')]) {
    write('exact.json', content);
    expect(await client.finish('exact')).toMatchObject({ error: expect.stringContaining('exact.json is not JSON') });
  }
});

it.concurrent("cuts off a schema's slow pattern, and goes on checking", async () => {
  write('slow.schema.json', JSON.stringify({ pattern: '^(a+)+$' }));
  await save('slow', { input: { command: 'true', schema: 'slow.schema.json' } });
  const slow = await client.finish('slow', `${'a'.repeat(100)}!`);
  expect(slow).toMatchObject({ refused_by: 'input_schema', error: expect.stringContaining('took over 5 s') });
  expect(await client.finish('slow', 'aaa')).toMatchObject({ status: 'succeeded' });
});

it.concurrent('takes input from a URL or a command, and hands it to the job', async () => {
  statuses['/export'] = 200;
  const show = 'cat "$MIDWATCH_CONTEXT"';
  await save('fetched', { input: { url: `${base}/export` }, idempotency_key: 'sha256(input_revision)' }, show);
  await save('piped', { input: { command: `echo '{"rows": 4}'; echo noise >&2` } }, show);
  const [fetched, piped] = await Promise.all([client.finish('fetched'), client.finish('piped')]);
  expect(JSON.parse(await client.printed(fetched.run_id)).input).toEqual({ rows: 3 });
  expect(JSON.parse(await client.printed(piped.run_id)).input).toEqual({ rows: 4 });
  expect(fetched.input_revision).toMatch(/^[0-9a-f]{64}$/);
  expect(await client.finish('fetched')).toMatchObject({ status: 'skipped' });
  statuses['/export'] = 503;
  expect(await client.finish('fetched')).toMatchObject({
    refused_by: 'not_ready',
    error: expect.stringContaining('503'),
  });
});

it.concurrent('a dry run sees MIDWATCH_DRY_RUN, and commits no key, freeze or incident', async () => {
  const fails = `[ -z "$MIDWATCH_DRY_RUN" ] || [ ! -e trial.broken ] || ${report({ error: { class: 'state', symptom: 'x' } })}`;
  await save('trial', { idempotency_key: 'sha256(prompt_version)' }, fails);
  expect(await exitCode('trial', '--dry-run')).toBe(0);
  write('trial.broken');
  expect(await exitCode('trial', '--dry-run')).toBe(1);
  expect(await client.finish('trial')).toMatchObject({ status: 'succeeded' });
  expect(await client.log({ subject: 'trial', type: 'runner.frozen,incident.*' })).toEqual([]);
});

it.concurrent(
  'a flag that trips stops the run under way and pages, and one that cannot be read stops none',
  async () => {
    await save('flagged', { kill_switch: `${base}/flag`, overlap: 'allow' }, HOLD);
    const id = await client.start('flagged');
    await client.held(id);
    statuses['/flag'] = 500;
    expect(await client.finish('flagged')).toMatchObject({
      refused_by: 'not_ready',
      error: expect.stringContaining('500'),
    });
    expect(await client.run(id)).toMatchObject({ status: 'running' });
    statuses['/flag'] = 200;
    expect(await client.ended(id)).toMatchObject({ status: 'cancelled', error: 'the kill_switch flag is set' });
    await eventually(async () =>
      expect(await incidentsOf('flagged')).toContainEqual(
        expect.objectContaining({ class: 'kill_switch', paged: true }),
      ),
    );
    expect(await up.cli('revive', 'flagged')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Remove the flag'),
    });
  },
);

it.concurrent('kill stops the run under way, refuses those behind it, and revive lets it run again', async () => {
  await save('killed', {}, `[ -e killed.again ] || { ${HOLD}; }`);
  const [running, waiting] = [await client.start('killed'), await client.start('killed')];
  await client.held(running);
  await up.cli('kill', 'killed', '--reason', 'bad deploy');
  expect(await client.ended(running)).toMatchObject({ status: 'cancelled', error: 'killed by owner: bad deploy' });
  expect(await client.ended(waiting)).toMatchObject({ status: 'refused', refused_by: 'kill_switch' });
  expect(await client.runner('killed')).toMatchObject({ state: 'killed' });
  write('killed.again');
  await up.cli('revive', 'killed');
  expect(await client.finish('killed')).toMatchObject({ status: 'succeeded' });
});

it.concurrent('stops a run whose reported usage passes its budget, and pages', async () => {
  await save('spender', { budget: { per_run_usd: 0.5 }, retries: 2 }, `${report({ usage: { usd: 0.6 } })}; ${HOLD}`);
  const run = await client.finish('spender');
  expect(run).toMatchObject({ status: 'failed', cost_usd: 0.6, error: "the run's budget is spent: $0.6 of $0.5" });
  expect(run.attempts).toHaveLength(1);
  await eventually(async () => expect(await incidentsOf('spender')).toMatchObject([{ class: 'budget', paged: true }]));
});

it.concurrent('retries an unknown failure, and not a refused credential', async () => {
  await save('shaky', { retries: 2 }, '[ "$MIDWATCH_ATTEMPT" = 2 ]');
  await save('locked', { retries: 2 }, report({ error: { class: 'tool', status: 401, symptom: 'no' } }));
  const [shaky, locked] = await Promise.all([client.finish('shaky'), client.finish('locked')]);
  expect(shaky.attempts.map(({ status }) => status)).toEqual(['failed', 'succeeded']);
  expect(locked.attempts.map(({ status }) => status)).toEqual(['failed']);
});

it.concurrent('rechecks a scheduled run until its dependency is ready', async () => {
  const slot = new Date(Date.now() + 8000);
  const schedule = `${slot.getUTCSeconds()} ${slot.getUTCMinutes()} * * * *`;
  await save('patient', {
    schedule,
    health: { readiness: [{ name: 'model', kind: 'model', url: `${base}/patient` }] },
  });
  await eventually(async () => expect(await client.log({ subject: 'patient', type: 'run.deferred' })).not.toEqual([]));
  statuses['/patient'] = 200;
  expect(await client.hasRuns('patient', 1, ({ status }) => status === 'succeeded')).toHaveLength(1);
});

it.concurrent('runs the complete runbook once its addresses point at local servers', async () => {
  await client.save({
    agent: 'ledger-sync',
    owner: 'payments-oncall',
    entrypoint: 'echo "$MIDWATCH_IDEMPOTENCY_KEY"',
    schedule: '0 */2 * * *',
    max_runtime_seconds: 900,
    budget: { per_run_usd: 0.75, per_day_usd: 12.0 },
    state_store: up.databaseUrl.replace('/midwatch?', '/postgres?'),
    idempotency_key: 'sha256(input_revision + prompt_version)',
    kill_switch: `file://${path('ledger-sync.disabled')}`,
    alerts: { page: 'agents-primary', log: '#agents-log' },
  });
  const run = await client.finish('ledger-sync');
  expect(run).toMatchObject({ status: 'succeeded' });
  expect(await client.printed(run.run_id)).toMatch(/^[0-9a-f]{64}\n$/);
});

it('leaves a log that replays to the same state', async () => {
  expect(await up.cli('replay', '--verify')).toMatchObject({ code: 0 });
});
