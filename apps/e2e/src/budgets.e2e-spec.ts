import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, report, startCluster, startProvider, startReceiver } from '#libs/testing';

const PRICE = { input: 3, cache_read: 0.3, cache_write: 3.75, output: 15 };
const OUTPUT_ONLY = { input: 0, output: 100 };
const prices = { 'anthropic/m': PRICE, 'openai/m': PRICE, 'openai/flat': OUTPUT_ONLY };

/** Programs as people write them, with no word of Midwatch. */
const PROGRAMS = {
  'sdks.js': `
    const fs = require('node:fs');
    const anthropic = new (require(${JSON.stringify(require.resolve('@anthropic-ai/sdk'))}))();
    const openai = new (require(${JSON.stringify(require.resolve('openai'))}))();
    const messages = [{ role: 'user', content: 'Hello' }];
    (async () => {
      fs.writeFileSync('environment', JSON.stringify(process.env) + '\\n');
      await anthropic.messages.create({ model: 'm', max_tokens: 1000, messages });
      await anthropic.messages.stream({ model: 'm', max_tokens: 1000, messages }).finalMessage();
      await openai.responses.create({ model: 'm', input: 'Hello' });
      for await (const chunk of await openai.chat.completions.create({ model: 'm', messages, stream: true }))
        process.stdout.write(chunk.choices[0].delta.content ?? '');
    })();`,
  'greedy.js': `
    let requests = 0;
    const counted = (...args) => (requests++, fetch(...args));
    const openai = new (require(${JSON.stringify(require.resolve('openai'))}))({ fetch: counted });
    (async () => {
      for (;;) await openai.responses.create({ model: 'flat', input: 'More', max_output_tokens: 1000 });
    })().catch((error) => console.log(error.status, 'after', requests, 'requests'));
    setInterval(() => undefined, 1000);`,
  // Its arguments: how many callers, how many calls each, and their output limit.
  'calls.js': `
    const [callers, calls, limit] = process.argv.slice(2).map(Number);
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
    async function caller(_, index) {
      for (let left = calls; left > 0; left--) {
        const messages = [{ role: 'user', content: 'Go' }];
        const body = JSON.stringify({ model: 'flat', messages, max_completion_tokens: limit, stream: index % 2 > 0 });
        const headers = { authorization: 'Bearer ' + OPENAI_API_KEY };
        const reply = await fetch(OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body });
        await reply.text().catch(() => undefined);
        if (reply.status === 402) return;
      }
    }
    Array.from({ length: callers }, caller);`,
};

let cluster, main, client, pager, scheduler;
const providers = [];
const startScheduler = () => cluster.serve(['scheduler', 'checker', 'executor'], { args: ['--pool', 'cron'] });
const executor = (pool) => cluster.serve(['executor'], { args: ['--pool', pool] });
const settings = (more) => {
  const channels = { pager: { type: 'webhook', url: pager.url, secret: pager.secret } };
  return client.save({ channels, prices, external_check_url: '', ...more });
};

beforeAll(async () => {
  [cluster, pager] = await Promise.all([startCluster({ MIDWATCH_LEASE_MS: '10000' }), startReceiver()]);
  [main, scheduler] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'projector', 'alerter']),
    startScheduler(),
    executor('one'),
    executor('two'),
  ]);
  ({ client } = main);
  for (const [name, text] of Object.entries(PROGRAMS)) writeFileSync(join(client.dir, name), text);
  await settings();
});
afterAll(() => Promise.all([cluster?.stop(), pager?.stop(), ...providers.map((provider) => provider.stop())]));

async function provide(kind, script) {
  const provider = await startProvider(kind, script);
  providers.push(provider);
  return provider;
}

function save(runner, program, { url, key }, more) {
  writeFileSync(join(client.dir, `${runner}.env`), `OPENAI_API_KEY=${key}\n`);
  const metered = { meter: ['openai'], base_url: url, env_file: `${runner}.env`, alerts: { page: 'pager' } };
  return client.save({ runner, entrypoint: `${process.execPath} ${program}`, pool: 'one', ...metered, ...more });
}

const spend = async () => (await main.api('GET', '/api/v1/spend')).body;
const spendOf = async (name) => (await spend()).runners.find(({ runner }) => runner === name);
const logged = async (subject, type) => (await client.log({ subject, type })).map(({ data }) => data);
const paged = (subject, kind) =>
  eventually(() =>
    expect(pager.deliveries.map(({ body }) => body)).toContainEqual(
      expect.objectContaining({ kind: 'page', incident: expect.objectContaining({ subject, class: kind }) }),
    ),
  );

describe('a metered command', () => {
  it.concurrent('M3: uses the official SDKs unchanged, with a key that is not the real one and dies', async () => {
    const turn = { text: 'Ahoy there', usage: { input: 100, cache_read: 10_000, cache_write: 2000, output: 200 } };
    let endStream;
    const until = new Promise((resolve) => (endStream = resolve));
    const [anthropic, openai] = [await provide('anthropic', turn), await provide('openai', [turn, { ...turn, until }])];
    await main.api('PUT', '/api/v1/secrets/ANTHROPIC_API_KEY', { value: anthropic.key });
    await save('sdks', `sdks.js; ${report({ usage: { usd: 9 } })}`, openai, {
      meter: ['anthropic', 'openai'],
      base_url: undefined,
      env: { ANTHROPIC_BASE_URL: anthropic.url, OPENAI_BASE_URL: openai.url, COPY: 'Bearer ${ANTHROPIC_API_KEY}' },
    });

    const id = await client.start('sdks');
    await eventually(async () => expect(await client.printed(id)).toContain('Ahoy the'));
    await eventually(async () => expect((await client.run(id)).heartbeat?.note).toBe('calling openai/m'));
    endStream();
    expect(await client.ended(id)).toMatchObject({ status: 'succeeded', tokens: 49_200, cost_usd: 0.0552 });
    expect((await logged('sdks', 'budget.settled')).map(({ cost_usd }) => cost_usd)).toEqual(Array(4).fill(0.0138));
    expect((await spendOf('sdks')).month).toMatchObject({ spent_usd: 0.0552, reserved_usd: 0 });

    const [environment] = client.lines('environment');
    for (const { key } of [anthropic, openai])
      expect(environment + JSON.stringify(await client.log())).not.toContain(key);
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = JSON.parse(environment);
    const late = await fetch(`${OPENAI_BASE_URL}/models`, { headers: { authorization: `Bearer ${OPENAI_API_KEY}` } });
    expect(late.status).toBe(401);
  });

  it.concurrent('is stopped by a refusal, which neither its SDK nor Midwatch retries, and pages', async () => {
    const provider = await provide('openai', { usage: { output: 1000 } });
    await save('greedy', 'greedy.js', provider, { budget: { per_run_usd: 0.35 }, retries: 2 });
    const run = await client.finish('greedy');
    expect(run).toMatchObject({ status: 'failed', cost_usd: 0.3, attempts: [{ number: 1 }] });
    expect(run.error).toContain("the run's budget is spent");
    expect(await client.printed(run.run_id)).toContain('402 after 4 requests');
    await paged('greedy', 'budget');
    expect(await logged('greedy', 'budget.warned')).toHaveLength(1);
    expect(await logged('greedy', 'incident.opened')).toHaveLength(1);
  });

  it.concurrent('warns if it makes no call, and then its report counts', async () => {
    const entrypoint = `printf hello; ${report({ usage: { usd: 0.01 } })}`;
    await save('quiet', '', await provide('openai'), { entrypoint });
    const run = await client.finish('quiet');
    expect(run).toMatchObject({ status: 'succeeded', cost_usd: 0.01 });
    expect(await client.printed(run.run_id)).toMatch(/^hello\n\[midwatch\] No call went through the meter/);
    expect(await logged('quiet', 'meter.warned')).toHaveLength(1);
  });

  it.concurrent('that fails before its first call sends no notice about the meter', async () => {
    await save('crashed', '', await provide('openai'), { entrypoint: 'exit 3' });
    expect(await client.printed((await client.finish('crashed')).run_id)).toContain('No call went through');
    expect(await logged('crashed', 'meter.warned')).toEqual([]);
  });

  it.concurrent(
    'M1: that spends and produces nothing is paged for, and held to its day through a restart',
    async () => {
      const provider = await provide('openai', { usage: { output: 1000 } });
      await save('idle', 'calls.js 1 1 1000', provider, {
        pool: 'cron',
        schedule: '@every 2s',
        // A zone in which it is about noon, so that the day cannot end under the test.
        timezone: `Etc/GMT${new Date().getUTCHours() < 12 ? '' : '+'}${new Date().getUTCHours() - 12}`,
        budget: { per_day_usd: 0.5 },
        health: { every: '1s', productivity: { window: '6s', min: 1 } },
      });
      await client.hasRuns('idle', 2, ({ status }) => status === 'succeeded');
      await scheduler.stop();
      scheduler = await startScheduler();
      await client.hasRuns('idle', 2, ({ refused_by }) => refused_by === 'budget');
      await Promise.all([paged('idle', 'productivity'), paged('idle', 'budget')]);
      await client.settle('idle');

      expect((await main.cli('run', 'idle', '--wait')).code).toBe(14);
      expect(provider.billedUsd(OUTPUT_ONLY)).toBeLessThanOrEqual(0.5);
      expect((await spendOf('idle')).today).toMatchObject({ spent_usd: 0.5, limit_usd: 0.5, exhausted: true });
      const opened = await logged('idle', 'incident.opened');
      expect(opened.filter(({ incident }) => incident.class === 'budget')).toHaveLength(1);
    },
  );

  it.concurrent('M2: pays nothing for rejected calls, and its reservation for one that is lost', async () => {
    const rejections = Array(5).fill({ error: { status: 429 } });
    const provider = await provide('openai', [...rejections, { usage: { output: 100 } }, { broken: 'hang' }]);
    const doomed = await executor('doomed');
    await save('lost', 'calls.js 1 7 3000', provider, { pool: 'doomed', budget: { per_day_usd: 1 } });
    const id = await client.start('lost');
    await eventually(() => expect(provider.calls).toHaveLength(7));
    await doomed.kill();

    expect(await client.ended(id)).toMatchObject({ status: 'lost', cost_usd: 0.31, estimated_usd: 0.3 });
    expect(await logged('lost', 'budget.settled')).toMatchObject([
      ...Array(5).fill({ outcome: 'rejected', reserved_usd: 0.3, cost_usd: 0 }),
      { outcome: 'billed', cost_usd: 0.01 },
      { outcome: 'estimated', cost_usd: 0.3 },
    ]);
    expect((await spendOf('lost')).month).toMatchObject({ spent_usd: 0.31, reserved_usd: 0 });
  });
});

describe('50 concurrent calls across two executors', () => {
  const ROOM = 12;
  const more = async (period) => Math.round(((await spend())[period].spent_usd + ROOM) * 1e6) / 1e6;

  it.each([
    ['run', async () => [{ per_run_usd: ROOM / 2 }]],
    ['day', async () => [{ per_day_usd: ROOM }]],
    ['installation_day', async () => [undefined, { per_day_usd: await more('today') }]],
    ['installation_month', async () => [undefined, { per_month_usd: await more('month') }]],
  ])('are never billed past the budget of the scope %s', async (scope, budgets) => {
    // No call is answered until all 50 are under way. Some then take all that they may, and some break.
    let answer;
    const until = new Promise((resolve) => (answer = resolve));
    const provider = await provide('openai', (_, count) => {
      if (count === 50) answer();
      const turn = { text: 'More', until, usage: { output: count % 3 ? 1e6 : 700 } };
      return count % 11 ? turn : { ...turn, broken: 'drop' };
    });
    const [budget, installation] = await budgets();
    await settings({ budget: installation });
    const runner = scope.replace('_', '-');
    const ids = [];
    for (const pool of ['one', 'two']) {
      await save(runner, 'calls.js 25 1000 2000', provider, { pool, budget, overlap: 'allow' });
      ids.push(await client.start(runner));
    }

    const runs = await Promise.all(ids.map((id) => client.ended(id)));
    expect(runs).toMatchObject(Array(2).fill({ status: 'failed', error: expect.stringContaining('budget is spent') }));
    expect(new Set(runs.map(({ attempts }) => attempts[0].executor.split(':')[1])).size).toBe(2);
    expect(await logged(runner, 'budget.refused')).toMatchObject([{ scope }, { scope }]);
    const billed = provider.billedUsd(OUTPUT_ONLY);
    const counted = Math.round((runs[0].cost_usd + runs[1].cost_usd) * 1e6) / 1e6;
    expect(billed).toBeGreaterThan(ROOM * 0.8);
    expect(billed).toBeLessThanOrEqual(counted);
    expect(counted).toBeLessThanOrEqual(ROOM);
    if (scope === 'run') expect(Math.max(runs[0].cost_usd, runs[1].cost_usd)).toBeLessThanOrEqual(ROOM / 2);
  });
});
