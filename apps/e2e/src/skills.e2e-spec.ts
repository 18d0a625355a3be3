import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadEmbedded } from '#libs/embedded';
import { eventually, startCluster, startProvider, tempFolder } from '#libs/testing';

const ROOT = join(__dirname, '../../..');
const MCP_SERVER = join(ROOT, 'libs/agent/test/mcp-server.mjs');
const READ = { tools: [{ name: 'read_file', input: { path: 'SKILL.md' } }] };
const STAGE = { tools: [{ name: 'stage_insight', input: { title: 'Seen', body: 'Something.' } }] };
const price = { input: 3, output: 15 };
let cluster, gateway, client, anthropic, isRunning;

const call = (name, input) => ({ name, input });
const get = async (path) => (await gateway.api('GET', `/api/v1${path}`)).body;
const transcript = (id, query = '') => get(`/runners/runs/${id}/transcript${query}`);
const lettersOf = async (runner) => (await get('/dead-letters')).items.filter(({ subject }) => subject === runner);

/** What the example's two skills ask of a model, played from what their tools give. */
function exampleModel({ body: { system, messages } }) {
  const turn = (messages.length + 1) / 2;
  if (system.includes('"site-audit"')) {
    if (turn === 1)
      return {
        tools: [call('run_script', { path: 'scripts/pages.mjs' }), call('read_outputs', { target: 'work_item' })],
      };
    if (turn > 2) return { text: 'Read 3 pages.' };
    const [printed, existing] = messages[2].content.map(({ content }) => content);
    const known = JSON.parse(existing).items.map(({ key }) => key);
    const pages = printed.trim().split('\n').map(JSON.parse);
    const weak = pages.filter(
      ({ file, words, reviewed }) => (words < 40 || reviewed < '2024') && !known.includes(file),
    );
    return {
      tools: weak.map(({ file, text }) => call('stage_work_item', { key: file, title: `Mend ${file}`, body: text })),
    };
  }
  if (turn === 1) return { tools: [call('read_file', { path: 'references/style.md' })] };
  const { input } = JSON.parse(/<run_context>([^<]*)/.exec(messages[0].content[0].text)[1]);
  const draft = {
    key: input.output_id,
    title: `Draft of ${input.key}`,
    body: `${input.body}\n${messages[2].content[0].content}`,
  };
  return turn === 2 ? { tools: [call('stage_content_asset', draft)] } : { text: 'Drafted.' };
}

beforeAll(async () => {
  [anthropic, { isRunning }] = await Promise.all([startProvider('anthropic', exampleModel), loadEmbedded()]);
  cluster = await startCluster({
    ANTHROPIC_API_KEY: anthropic.key,
    ANTHROPIC_BASE_URL: anthropic.url,
    OPENAI_BASE_URL: 'http://127.0.0.1:9/v1',
    MIDWATCH_SKILL_RETRY_MS: '2',
  });
  [gateway] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'alerter']),
    cluster.serve(['executor']),
  ]);
  ({ client } = gateway);
  const folder = tempFolder();
  mkdirSync(join(folder, 'probe/scripts'), { recursive: true });
  writeFileSync(join(folder, 'probe/SKILL.md'), '---\nname: probe\ndescription: Looks around.\n---\nLook around.\n');
  writeFileSync(join(folder, 'probe/scripts/hold.sh'), 'echo $$ "$PWD" > "$1"; sleep 600');
  const settings = { prices: { 'openai/test': price, 'openai/spare': price }, external_check_url: '' };
  writeFileSync(join(folder, 'midwatch.yaml'), JSON.stringify(settings));
  writeFileSync(join(folder, 'probe.yaml'), 'runner: probe\nskill: ./probe\n');
  expect(await gateway.cli('apply', folder)).toMatchObject({ code: 0 });
});
afterAll(() => Promise.all([cluster?.stop(), anthropic?.stop()]));

/** Saves a runner of the skill `probe`, with a provider of its own. */
async function saveProbe(runner, script, keys = {}) {
  const provider = await startProvider('openai', script);
  const model = { model: 'openai/test', base_url: provider.url, env: { OPENAI_API_KEY: provider.key } };
  await client.save({
    runner,
    skill: 'probe@1',
    outputs: [{ target: 'insight' }],
    autonomy: 'automatic',
    ...model,
    ...keys,
  });
  return provider;
}

it.concurrent('the example: a scheduled audit stages work items, and approving one starts the writer', async () => {
  const example = join(ROOT, 'examples/content-chain');
  expect(await gateway.cli('apply', example)).toMatchObject({ code: 0 });
  const audit = await client.finish('site-audit');
  expect(audit).toMatchObject({ status: 'succeeded', summary: 'Read 3 pages.', produced: 2 });
  expect(audit.tools_used).toEqual(['run_script', 'read_outputs', 'stage_work_item']);
  expect(audit.tokens).toBe(anthropic.calls.reduce((sum, { billed }) => sum + billed.input + billed.output, 0));
  expect(audit.cost_usd).toBeGreaterThan(0);
  expect(anthropic.calls[0].body.model).toMatch(/^claude-sonnet/);

  const held = (await get('/outputs?status=held&runner=site-audit')).items;
  expect(held.map(({ key }) => key).sort()).toEqual(['returns.md', 'shipping.md']);
  expect(await client.history('page-writer')).toEqual([]);
  expect(await gateway.cli('outputs', 'approve', held.find(({ key }) => key === 'returns.md').output_id)).toMatchObject(
    {
      code: 0,
    },
  );
  const drafts = await eventually(async () => {
    const { items } = await get('/outputs?target=content_asset&status=applied');
    expect(items).toMatchObject([{ title: 'Draft of returns.md', runner: 'page-writer' }]);
    return items;
  });
  expect(drafts[0].body).toMatch(/Contact us about returns.*House style/s);
  expect(await client.history('page-writer')).toMatchObject([{ trigger: 'event', status: 'succeeded' }]);

  // Monday is brought forward, and nothing else is changed.
  const copy = tempFolder();
  cpSync(example, copy, { recursive: true });
  const runbook = readFileSync(join(copy, 'audit.yaml'), 'utf8');
  writeFileSync(join(copy, 'audit.yaml'), runbook.replace('0 6 * * mon', '@every 2s'));
  expect(await gateway.cli('apply', copy)).toMatchObject({ code: 0 });
  const isDone = ({ trigger, status }) => trigger === 'cron' && status === 'succeeded';
  const scheduled = (await client.hasRuns('site-audit', 1, isDone)).find(isDone);
  await client.settle('site-audit');
  expect((await get(`/outputs?run_id=${scheduled.run_id}`)).items.map(({ key }) => key)).toEqual(['shipping.md']);
});

it.concurrent.each([
  ['iterations', { guardrails: { max_iterations: 3 } }, 'failed', /guardrail max_iterations/],
  ['tokens', { guardrails: { max_tokens: 3000, max_iterations: 1000 } }, 'failed', /guardrail max_tokens/],
  [
    'time',
    { guardrails: { max_tokens: 1e9, max_iterations: 1000 }, max_runtime_seconds: 1 },
    'timed_out',
    /time limit/,
  ],
  [
    'dollars',
    { guardrails: { max_tokens: 1e9, max_iterations: 1000 }, budget: { per_run_usd: 0.05 } },
    'failed',
    /budget/,
  ],
])('the limit of %s stops an endless loop, and nothing staged is applied', async (name, keys, status, error) => {
  const provider = await saveProbe(name, [STAGE, { ...READ, usage: { output: 500 } }], keys);
  const run = await client.finish(name);
  expect(run).toMatchObject({ status, error: expect.stringMatching(error) });
  expect(run.cost_usd).toBeGreaterThanOrEqual(provider.billedUsd(price));
  expect(provider.billedUsd(price)).toBeLessThanOrEqual(keys.budget?.per_run_usd ?? Infinity);
  expect((await get(`/outputs?runner=${name}&status=applied`)).items).toEqual([]);
  expect(await lettersOf(name)).toEqual([]);
});

it.concurrent('a model and its fallback that are down leave one dead letter, whose drain does the work', async () => {
  const provider = await saveProbe('down', { error: { status: 503 } }, { fallback_model: 'openai/spare', retries: 1 });
  const run = await client.finish('down', { page: 7 });
  expect(run).toMatchObject({ status: 'failed', failure_class: 'model', cost_usd: 0, attempts: [{}, {}] });
  const tries = [...Array(4).fill('test'), ...Array(4).fill('spare')];
  expect(provider.calls.map(({ body }) => body.model)).toEqual([...tries, ...tries]);
  const letters = await lettersOf('down');
  expect(letters).toMatchObject([{ item: { page: 7 }, reason: expect.stringContaining('openai/spare answered 503') }]);

  provider.script = { text: 'Back.' };
  await gateway.api('POST', `/api/v1/dead-letters/${letters[0].dead_letter_id}/retry`);
  await client.hasRuns('down', 1, ({ trigger, summary }) => trigger === 'dead_letter' && summary === 'Back.');
  expect(provider.calls.at(-1).body.messages[1].content).toContain('"input":{"page":7}');
});

it.concurrent('a second unusable reply is a dead letter, and `retries` does not repeat it', async () => {
  const provider = await saveProbe('garbled', { tools: [call('stage_insight', '{"title": ')] }, { retries: 2 });
  expect(await client.finish('garbled')).toMatchObject({ status: 'failed', failure_class: 'model' });
  expect([provider.calls.length, (await lettersOf('garbled')).length]).toEqual([2, 1]);
});

it.concurrent("a revoked key stops the run, discards what is staged, and gives the credential's name", async () => {
  const credentials = [{ name: 'model-key', env: 'OPENAI_API_KEY' }];
  const provider = await saveProbe('revoked', [STAGE, { error: { status: 401 } }], { credentials, retries: 2 });
  const run = await client.finish('revoked');
  expect(run).toMatchObject({ failure_class: 'tool', error: expect.stringContaining('credential: model-key') });
  expect(provider.calls).toHaveLength(2);
  expect((await get('/outputs?runner=revoked')).items).toMatchObject([{ status: 'discarded' }]);
});

it.concurrent('a transcript is live, masked and paged, and each step is a heartbeat', async () => {
  let release;
  const until = new Promise((resolve) => (release = resolve));
  const provider = await saveProbe('live', () =>
    provider.calls.length === 1 ? READ : { text: `\0 ${provider.key}`, until },
  );
  const id = await client.start('live');
  const live = await eventually(async () => {
    const page = await transcript(id);
    expect(page.items.map(({ kind }) => kind)).toEqual(['system', 'user', 'assistant', 'tool_call', 'tool_result']);
    expect((await client.run(id)).heartbeat).toBeDefined();
    return page;
  });
  expect(live).toMatchObject({ ended: false, next_cursor: null });
  release();
  expect(await client.ended(id)).toMatchObject({ status: 'succeeded', summary: '\uFFFD ***' });
  expect(await transcript(id, `?cursor=${live.cursor}`)).toMatchObject({
    ended: true,
    items: [{ step: 6, text: '\uFFFD ***' }],
  });
  expect(await transcript(id, '?limit=2')).toMatchObject({ ended: false, items: [{}, {}], next_cursor: '1-2' });
  expect(await client.printed(id)).toContain('read_file {"path":"SKILL.md"}');
  expect((await gateway.api('GET', '/api/v1/runners/runs/run_none/transcript')).status).toBe(404);
});

it.concurrent("a killed executor's scripts and MCP servers die, and the transcript stays", async () => {
  const doomed = await cluster.serve(['executor'], { args: ['--pool', 'doomed'], env: { MIDWATCH_LEASE_MS: '8000' } });
  const held = join(client.dir, 'held');
  const calls = [call('sums__fork', {}), call('run_script', { path: 'scripts/hold.sh', args: [held] })];
  const tools = { scripts: true, mcp: { sums: { command: [process.execPath, MCP_SERVER] } } };
  await saveProbe('doomed', { tools: calls }, { pool: 'doomed', tools });
  const id = await client.start('doomed');
  const [script, folder] = await eventually(() => client.lines('held')[0].split(' '));
  const forked = await eventually(async () => JSON.parse((await transcript(id)).items[5].text));
  const pids = [Number(script), ...forked];
  expect(pids.filter(isRunning)).toEqual(pids);

  await doomed.kill();
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  await eventually(() => expect(() => readFileSync(join(folder, 'SKILL.md'))).toThrow('ENOENT'));
  expect((await client.reaches(id, 'lost')).cost_usd).toBeGreaterThan(0);
  expect(await transcript(id)).toMatchObject({ ended: true, items: { length: 6 } });
});
