import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loadPaths } from '#libs/manifest';
import { eventually, startCluster } from '#libs/testing';
import { generateTexts } from '../../../libs/builtins/test/texts';

const TOKEN = 'a-token-for-the-test-api';
const ROWS = Array.from({ length: 25 }, (_, index) => ({ id: index + 100, name: `row ${index}` }));
const handlers = new Map();
let cluster;
let main;
let client;
let server;

beforeAll(async () => {
  server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const { status = 200, headers, body = '' } = await handlers.get(url.pathname)(url.searchParams, request);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster = await startCluster({ MIDWATCH_LEASE_MS: '6000' });
  main = await cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'executor']);
  client = main.client;
  await client.setSecret('API_TOKEN', TOKEN);
});
afterAll(async () => {
  server.close().closeAllConnections();
  await cluster?.stop();
});

function serve(name, handler) {
  handlers.set(`/${name}`, handler);
  return `http://127.0.0.1:${server.address().port}/${name}`;
}

function file(name, content) {
  writeFileSync(join(client.dir, name), content);
  return name;
}

const get = async (path) => (await main.api('GET', `/api/v1${path}`)).body;
const itemsOf = async (name) => (await get(`/collections/${name}/items?limit=1000`)).items.map(({ item }) => item);
const synced = (subject) => client.log({ subject, type: 'collection.synced' });
const dryRun = async (runner_id) => client.ended((await client.trigger({ runner_id, dry_run: true })).run_id);
const saveSync = (runner, settings, more = {}) =>
  client.save({ runner, builtin: 'sync', with: { collection: runner, ...settings }, ...more });
const tenFrom = (start, rows = ROWS) => rows.slice(Number(start), Number(start) + 10);

function byCursor(query) {
  const start = Number(query.get('cursor'));
  return { body: { data: tenFrom(start), next_cursor: start + 10 < ROWS.length ? String(start + 10) : null } };
}

describe('http', () => {
  it.concurrent('sends what it is told, masks the answer, and sends nothing in a dry run', async () => {
    const calls = [];
    const url = serve('call', async (_, request) => {
      calls.push([request.method, request.headers.authorization, await text(request)]);
      return { status: 202, body: `hello ${TOKEN}` };
    });
    const headers = { Authorization: 'Bearer ${API_TOKEN}' };
    await client.save({ runner: 'call', builtin: 'http', with: { url, headers, json: { a: 1 }, expect_status: 202 } });
    expect(await dryRun('call')).toMatchObject({ status: 'succeeded' });
    const run = await client.finish('call');
    expect(run).toMatchObject({ status: 'succeeded', produced: 1, cost_usd: 0 });
    expect(calls).toEqual([['POST', `Bearer ${TOKEN}`, '{"a":1}']]);
    expect(await client.printed(run.run_id)).toContain('hello ***');
  });

  it.concurrent.each([
    [401, 1],
    [503, 2],
  ])('classes a %i, and tries it %i times under retries', async (status, tries) => {
    const runner = `status-${status}`;
    const settings = { url: serve(runner, () => ({ status })), headers: { 'X-Key': '${API_TOKEN}' } };
    const credentials = [{ name: 'test-api', env: 'API_TOKEN' }];
    await client.save({ runner, builtin: 'http', with: settings, retries: 1, credentials });
    expect((await client.finish(runner)).attempts).toHaveLength(tries);
    const [{ data }] = await client.log({ subject: runner, type: 'runner.completed' });
    expect(data).toMatchObject({ status: 'failed', failure_class: 'tool', http_status: status });
    expect(data.credential).toBe(status === 401 ? 'test-api' : undefined);
  });

  it.concurrent('gives up on a server that never answers', async () => {
    await client.save({
      runner: 'hang',
      builtin: 'http',
      with: { url: serve('hang', () => new Promise(() => {})), timeout: 1 },
    });
    expect(await client.finish('hang')).toMatchObject({
      failure_class: 'unknown',
      error: expect.stringContaining('in 1 s'),
    });
  });
});

describe('sync', () => {
  it.concurrent.each(
    Object.entries({
      cursor: byCursor,
      page: (query) => ({ body: tenFrom((query.get('page') - 1) * 10) }),
      offset: (query) => ({ body: { results: tenFrom(query.get('offset')) } }),
      link: (query) => {
        const start = Number(query.get('at'));
        const link = `</link>; rel="first", </link?at=${start + 10}&key=${TOKEN}>; rel="next"`;
        return { body: tenFrom(start), headers: start < 20 ? { link } : {} };
      },
    }),
  )('pages by %s, and appends nothing when nothing has changed', async (type, handler) => {
    const url = serve(type, (query) => (query.get('key') === TOKEN ? handler(query) : { status: 401 }));
    await saveSync(type, { url: `${url}?key=\${API_TOKEN}`, paging: { type } });
    expect(await dryRun(type)).toMatchObject({ status: 'succeeded', summary: expect.stringContaining('25 new') });
    expect(await synced(type)).toEqual([]);
    expect(await client.finish(type)).toMatchObject({ status: 'succeeded', produced: 25 });
    expect(await itemsOf(type)).toEqual(ROWS);
    expect(await client.finish(type)).toMatchObject({ status: 'succeeded', produced: 0 });
    const events = await synced(type);
    expect(events.filter(({ data }) => data.items.length > 0)).toHaveLength(3);
    expect(events[0].data.cursor).not.toBeNull();
    expect(JSON.stringify(events)).not.toContain(TOKEN);
  });

  it.concurrent('resumes from its cursor after its executor is killed', async () => {
    const asked = [];
    const url = serve('killed', (query) =>
      asked.push(query.get('cursor')) === 3 ? new Promise(() => {}) : byCursor(query),
    );
    const executor = () => cluster.serve(['executor'], { args: ['--pool', 'killed'] });
    await saveSync('killed', { url, paging: { type: 'cursor' } }, { pool: 'killed', retry_lost: true });
    const doomed = await executor();
    const id = await client.start('killed');
    await eventually(() => expect(asked).toHaveLength(3));
    await doomed.kill();
    await executor();
    expect(await client.ended(id)).toMatchObject({ attempts: [{ status: 'lost' }, { status: 'succeeded' }] });
    expect(asked).toEqual([null, '10', '20', '20']);
    expect(await itemsOf('killed')).toEqual(ROWS);
  });

  it.concurrent('waits out a 429, and notices a parameter that is ignored', async () => {
    let calls = 0;
    const url = serve('ignored', () =>
      ++calls === 1 ? { status: 429, headers: { 'retry-after': '0' } } : { body: ROWS },
    );
    await saveSync('ignored', { url, paging: { type: 'page' } });
    expect(await client.finish('ignored')).toMatchObject({
      failure_class: 'tool',
      produced: 25,
      error: expect.stringContaining('paging.param'),
    });
  });

  it.concurrent('freezes when its cursor is past its items, and starts over once unfrozen', async () => {
    let rows = ROWS;
    const url = serve('shrunk', (query) => ({ body: tenFrom(query.get('offset'), rows) }));
    await saveSync('shrunk', { url, paging: { type: 'offset' }, incremental: true });
    await client.finish('shrunk');
    rows = [...ROWS, { id: 1 }];
    expect(await client.finish('shrunk')).toMatchObject({ summary: 'shrunk: read 6 items, 1 new and 0 changed' });
    rows = ROWS.slice(0, 5);
    expect(await client.finish('shrunk')).toMatchObject({
      failure_class: 'state',
      error: expect.stringContaining('past its items'),
    });
    expect(await client.finish('shrunk')).toMatchObject({ status: 'refused' });
    await client.unfreeze('shrunk');
    expect(await client.finish('shrunk')).toMatchObject({ summary: 'shrunk: read 5 items, 0 new and 0 changed' });
  });

  it.concurrent('writes nothing of a file with duplicate rows', async () => {
    await saveSync('doubled', { file: file('doubled.csv', 'id,name\n1,a\n2,b\n1,c\n') });
    expect(await client.finish('doubled')).toMatchObject({
      failure_class: 'state',
      error: expect.stringContaining('row 2 and row 4'),
    });
    expect((await main.api('GET', '/api/v1/collections/doubled/items')).status).toBe(404);
  });

  it.concurrent('upserts a large CSV from a URL, and lists it a page at a time', async () => {
    const lines = Array.from({ length: 1200 }, (_, index) => `"k/${index}\\";${'x'.repeat(300)}`);
    await saveSync('large', { url: serve('large.csv', () => ({ body: `ID;Text\r\n${lines.join('\r\n')}` })) });
    expect(await client.finish('large')).toMatchObject({ error: null, produced: 1200 });
    lines[7] = 'k/7\\;changed';
    expect(await client.finish('large')).toMatchObject({ summary: 'large: read 1,200 items, 0 new and 1 changed' });
    const first = await get('/collections/large/items?limit=1000');
    const rest = await get(`/collections/large/items?limit=1000&cursor=${first.next_cursor}`);
    expect([first.items.length, rest.items.length, rest.next_cursor]).toEqual([1000, 200, null]);
    expect((await get('/collections/large/items?key=k%2F7%5C')).items).toMatchObject([{ item: { text: 'changed' } }]);
    expect((await get('/collections')).items).toContainEqual(
      expect.objectContaining({ collection: 'large', items: 1200 }),
    );
  });
});

describe('analyses', () => {
  it.concurrent('the subscriptions example finds each recurring charge, once', async () => {
    const { documents } = await loadPaths([join(__dirname, '../../../examples/subscriptions')]);
    // Its schedule would add runs of its own.
    for (const { body } of documents) delete body.schedule;
    await client.apply({ documents });
    for (const count of [1, 2]) {
      await client.finish('statement-sync');
      const runs = await client.hasRuns('subscriptions', count, ({ status }) => status === 'succeeded');
      expect(runs.at(-1).summary).toBe('8 recurring charges in 371 payments; 3 active, at 1658.83 EUR a year');
      expect((await get('/outputs?runner=subscriptions&status=held')).items).toHaveLength(8);
    }
  });

  it.concurrent("rollup reads a run's input, and dedupe reads the outputs that it kept", async () => {
    await client.save(
      {
        runner: 'scores',
        builtin: 'rollup',
        with: { group_by: 'team', weights: { impact: 2 } },
        outputs: [{ target: 'content_opportunity' }],
        autonomy: 'automatic',
      },
      { runner: 'twins', builtin: 'dedupe', with: { from: { outputs: 'content_opportunity' }, fields: 'title' } },
    );
    const input = ['Payments platform team', 'Payment platform team', 'Web'].map((team) => ({ team, impact: 2 }));
    expect(await client.finish('scores', { rows: input })).toMatchObject({ error: null, produced: 3 });
    expect(await client.finish('twins')).toMatchObject({ produced: 1, summary: expect.stringContaining('in 3 items') });
    expect(await client.finish('scores', { rows: [{ team: 'Web', impact: 'high' }] })).toMatchObject({
      failure_class: 'tool',
      error: expect.stringContaining('In item 1, impact is "high"'),
    });
  });

  it.concurrent('dedupe stops when it is cancelled, and takes 100,000 items while its lease is renewed', async () => {
    const texts = generateTexts(200, 100_000).map(({ text }) => ({ text }));
    await client.save({
      runner: 'many',
      builtin: 'dedupe',
      with: { from: { file: file('many.json', JSON.stringify(texts)) }, fields: 'text' },
    });
    const id = await client.start('many');
    await client.reaches(id, 'running');
    await client.cancel(id);
    expect(await client.ended(id)).toMatchObject({ status: 'cancelled', produced: 0 });
    const run = await client.finish('many');
    expect(run).toMatchObject({ status: 'succeeded', summary: expect.stringContaining('in 100,000 items') });
    expect(run.produced).toBeGreaterThan(7000);
  });
});

describe('afterwards', () => {
  it('a replay gives the same collections', async () => {
    let last;
    for await (const message of client.replay({ verify: true })) last = message;
    const rebuilt = last.result.rebuilt;
    expect(rebuilt).toContainEqual(expect.objectContaining({ name: 'collection_items' }));
    expect(rebuilt.filter(({ differences }) => differences > 0)).toEqual([]);
  });
});
