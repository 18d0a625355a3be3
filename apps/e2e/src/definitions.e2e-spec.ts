import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startCluster, tempFolder } from '#libs/testing';

const TARGET = 'http://127.0.0.1:9/health';
const CANARY = 'http://127.0.0.1:9/canary';
let cluster;
let gateway;

// With no executor and no prober, nothing that is defined here is ever run.
beforeAll(async () => {
  cluster = await startCluster();
  const env = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
  gateway = await cluster.serve(['gateway', 'relay', 'projector'], { env });
  await gateway.client.save({ external_check_url: CANARY });
});
afterAll(() => cluster?.stop());

function write(files, dir = tempFolder()) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

const api = (method, path, body) => gateway.api(method, `/api/v1${path}`, body);
const get = async (path) => (await api('GET', path)).body;
const apply = (dir, bodies, options) =>
  api('POST', '/apply', { documents: bodies.map((body) => ({ file: join(dir, 'a.yaml'), body })), ...options });
const outline = ({ changes }) => changes.map(({ kind, name, action, revision }) => [kind, name, action, revision]);
const monitorNames = async () => (await get('/status')).monitors.map(({ name }) => name);
const skillMd = (name, text) => `---\nname: ${name}\ndescription: Use when: a page is new\n---\n${text}\n`;

describe('monitors', () => {
  it('are saved with a diff, tried in a dry run, and pruned', async () => {
    const dir = tempFolder();
    const shop = { monitor: 'shop', http: TARGET };
    expect(outline((await apply(dir, [shop], { dry_run: true })).body)).toEqual([['monitor', 'shop', 'created', 1]]);
    expect(await monitorNames()).not.toContain('shop');

    const { warnings } = (await apply(dir, [shop])).body;
    expect(warnings.join()).toContain('The monitor shop would be unable to fail if it lost the prober local');
    expect((await get('/status')).monitors).toContainEqual(expect.objectContaining({ name: 'shop', state: 'unknown' }));
    expect(outline((await apply(dir, [shop])).body)).toEqual([['monitor', 'shop', 'unchanged', 1]]);
    const { changes } = (await apply(dir, [{ ...shop, interval: '1m' }])).body;
    expect(changes).toMatchObject([{ revision: 2, diff: expect.stringContaining('-interval: 30\n+interval: 60') }]);

    expect(outline((await apply(dir, [], { prune: [dir] })).body)).toEqual([['monitor', 'shop', 'removed', null]]);
    expect(await monitorNames()).not.toContain('shop');
  });

  it('see the settings of the same apply, and save nothing when those leave them no canary', async () => {
    const dir = tempFolder();
    const bodies = [
      { monitor: 'lonely', http: TARGET },
      { runner: 'bystander', builtin: 'noop' },
    ];
    const refused = await apply(dir, [...bodies, { external_check_url: '' }]);
    expect(refused.status).toBe(422);
    expect(refused.body.errors).toMatchObject([
      { file: join(dir, 'a.yaml'), field: 'probes', message: expect.stringContaining('external_check_url is empty') },
    ]);
    expect((await api('GET', '/runners/bystander')).status).toBe(404);
    expect(await get('/external-check')).toEqual({ url: CANARY });

    await apply(dir, [...bodies, { external_check_url: `${CANARY}/2` }]);
    const [saved] = await gateway.client.log({ type: 'monitor.saved', subject: 'lonely' });
    expect(saved.data.probes).toMatchObject([{ canary_url: `${CANARY}/2`, canary_filled: true }]);
  });

  it('share their names with runners, even when both are saved at once, and hand one over under prune', async () => {
    const dir = tempFolder();
    const rivals = [
      { runner: 'twin', builtin: 'noop' },
      { monitor: 'twin', http: TARGET },
    ];
    const replies = await Promise.all(rivals.map((body) => apply(dir, [body])));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 422]);
    const loser = replies.findIndex(({ status }) => status === 422);
    expect(replies[loser].body.errors[0].message).toContain('is named "twin" already');
    const { body } = await apply(dir, [rivals[loser]], { prune: [dir] });
    expect(body.changes.map(({ action }) => action)).toEqual(['created', 'removed']);
  });

  it('are in the warnings of status and doctor', async () => {
    await apply(tempFolder(), [{ monitor: 'staging', http: TARGET, production: false }]);
    const warnings = (await get('/status')).warnings.join('\n');
    expect(warnings).toContain('staging lacks independent evidence');
    expect(warnings).toContain('no outside prober or heartbeat');
    expect(await get('/doctor')).toContainEqual(
      expect.objectContaining({ check: 'prober local', level: 'error', detail: expect.stringContaining('staging') }),
    );
  });
});

describe('skills', () => {
  it('are published once for each content, and pinned in the revision', async () => {
    const runbooks = 'runner: audit\nskill: ./seo\n---\nrunner: audit-2\nskill: seo\nprompt_version: v7\n';
    const dir = write({ 'runbook.yaml': runbooks, 'seo/SKILL.md': skillMd('seo', 'First.') });
    const skillChanges = async (...flags) =>
      outline((await gateway.cli('apply', dir, '--json', ...flags)).json).filter(([kind]) => kind === 'skill');
    const versions = async () => (await get('/skills')).items.filter(({ name }) => name === 'seo');

    expect(await skillChanges('--dry-run')).toEqual([['skill', 'seo', 'created', 1]]);
    expect(await versions()).toEqual([]);
    expect(await skillChanges()).toEqual([['skill', 'seo', 'created', 1]]);
    const [first] = await versions();
    expect(first).toMatchObject({ version: 1, description: 'Use when: a page is new' });
    expect((await get('/runners/audit')).definition).toMatchObject({ skill: 'seo@1', prompt_version: first.hash });
    expect((await get('/runners/audit-2')).definition).toMatchObject({ skill: 'seo@1', prompt_version: 'v7' });

    // Far more than one event can hold.
    write({ 'seo/assets/big.bin': randomBytes(3_000_000) }, dir);
    expect(await skillChanges()).toEqual([['skill', 'seo', 'updated', 2]]);
    rmSync(join(dir, 'seo/assets'), { recursive: true });
    expect(await skillChanges()).toEqual([['skill', 'seo', 'unchanged', 1]]);
    expect(await get('/runners/audit')).toMatchObject({ revision: 3, definition: { skill: 'seo@1' } });

    // A form sends the definition back as it got it, with another version.
    const { definition } = await get('/runners/audit');
    await api('PUT', '/runners/audit?overwrite=true', { ...definition, skill: 'seo@2' });
    const [second] = await versions();
    expect((await get('/runners/audit')).definition).toMatchObject({ skill: 'seo@2', prompt_version: second.hash });
    expect((await api('PUT', '/runners/pinned', { skill: 'seo@3' })).body.errors).toMatchObject([
      { field: 'skill', message: 'The skill seo@3 is not published.', fix: 'Its newest version is seo@2.' },
    ]);
  });

  it("warn of a missing provider's key until it is set", async () => {
    const files = [{ path: 'SKILL.md', content: Buffer.from(skillMd('plain', 'Go.')).toString('base64') }];
    const documents = [{ file: '/jobs/a.yaml', body: { runner: 'keyless', skill: './plain' }, skill_files: files }];
    const warnings = async () => (await api('POST', '/apply', { documents })).body.warnings.join('\n');
    expect(await warnings()).toContain('ANTHROPIC_API_KEY does not resolve, for keyless');
    expect(await get('/doctor')).toContainEqual(expect.objectContaining({ check: 'models', level: 'warning' }));
    await gateway.client.setSecret('ANTHROPIC_API_KEY', 'a key that is never used');
    expect(await warnings()).not.toContain('ANTHROPIC_API_KEY');
  });

  it("warn of a role's model that has no price, until the settings give one", async () => {
    const roles = { analyst: { model: 'openai/home-made', base_url: 'http://127.0.0.1:9/v1' } };
    const runner = { runner: 'unpriced', skill: 'plain@1', role: 'Analyst' };
    const warnings = async (settings) => (await apply('/jobs', [runner, { roles, ...settings }])).body.warnings.join();
    expect(await warnings({})).toContain('openai/home-made, the model of unpriced, has no known price');
    expect(await warnings({ prices: { 'openai/home-made': { input: 0, output: 0 } } })).not.toMatch(/price,|_KEY/);
  });
});

it('warns of what names nothing, also once that is removed', async () => {
  const dir = tempFolder();
  await apply(tempFolder(), [{ monitor: 'ledger-api', http: TARGET }]);
  const { body } = await apply(dir, [
    { runner: 'child', builtin: 'noop' },
    {
      runner: 'parent',
      builtin: 'noop',
      depends_on: ['ledger-api', 'ghost'],
      chain: { on_complete: 'child', on_error: 'ledger-api' },
      on: [{ event: 'runner.completed', filter: { runner: ['child', 'nobody'] } }, 'runner.complete', 'invoice.paid'],
      outputs: { target: 'slack', channel: '#void' },
    },
  ]);
  expect(body.warnings.filter((warning) => warning.startsWith('parent:'))).toEqual([
    expect.stringContaining('depends_on names "ghost"'),
    expect.stringContaining('chain.on_error names "ledger-api", which is not a runner'),
    expect.stringContaining('waits for the runner "nobody"'),
    expect.stringMatching(/runner.complete, which never happens.*runner.completed/),
    expect.stringContaining('no slack channel has that name'),
  ]);
  const removal = await api('DELETE', '/runners/child?overwrite=true');
  expect(removal.body.warnings.join()).toContain('parent: chain.on_complete names "child"');
});

it('keeps the literal secrets of outputs and tools out of the log', async () => {
  const secret = 'literal-secret-0123456789';
  const { status } = await api('PUT', '/runners/leaky', {
    builtin: 'http',
    with: { url: `${TARGET}?api_key=${secret}`, headers: { Authorization: `Bearer ${secret}` } },
    outputs: { target: 'webhook', url: `http://127.0.0.1:9/${secret}` },
  });
  expect(status).toBe(200);
  const saved = JSON.stringify(await gateway.client.log({ subject: 'leaky' }));
  expect(saved).toContain('Bearer ${MIDWATCH_MOVED_');
  expect(saved).not.toContain(secret);
});

describe.each([
  ['runner', { builtin: 'noop' }],
  ['monitor', { http: TARGET }],
])('a %s through the API', (kind, keys) => {
  it('is made, changed and removed, and keeps its revisions', async () => {
    const path = `/${kind}s/made-${kind}`;
    expect((await api('PUT', `${path}?dry_run=true`, keys)).body).toMatchObject({ dry_run: true });
    expect((await api('GET', `${path}/revisions`)).status).toBe(404);
    expect((await api('PUT', `${path}?if_revision=0`, keys)).body.changes).toMatchObject([{ kind, action: 'created' }]);
    expect((await api('PUT', `${path}?if_revision=0`, keys)).status).toBe(409);

    const edits = await Promise.all(['A', 'B'].map((title) => api('PUT', `${path}?if_revision=1`, { ...keys, title })));
    expect(edits.map(({ status }) => status).sort()).toEqual([200, 409]);
    const newest = await get(`${path}/revisions?limit=1`);
    expect(newest.items).toMatchObject([{ revision: 2, file: null }]);
    expect(newest.items[0].diff.match(/^[+-].*/gm)).toEqual([expect.stringMatching(/^\+title: [AB]$/)]);
    const oldest = await get(`${path}/revisions?cursor=${newest.next_cursor}`);
    expect(oldest).toMatchObject({ items: [{ revision: 1 }], next_cursor: null });
    expect((await api('PUT', path, newest.items[0].definition)).body.changes).toMatchObject([{ action: 'unchanged' }]);

    expect((await api('DELETE', path)).body.changes).toMatchObject([{ kind, action: 'removed' }]);
    expect((await api('DELETE', path)).status).toBe(404);
    expect((await get(`${path}/revisions`)).items).toHaveLength(2);
  });

  it('has each fault at its field', async () => {
    const { status, body } = await api('PUT', `/${kind}s/faulty`, { ...keys, retries: 'many', alerts: { pgae: 'x' } });
    expect([status, body.errors.map(({ field }) => field).sort()]).toEqual([422, ['alerts.pgae', 'retries']]);
    const renamed = await api('PUT', `/${kind}s/faulty`, { ...keys, [kind]: 'other' });
    expect(renamed.body.errors).toMatchObject([{ field: kind }]);
  });

  it('does not silently overwrite a file, nor a file it', async () => {
    const [dir, name] = [tempFolder(), `filed-${kind}`];
    const path = `/${kind}s/${name}`;
    await apply(dir, [{ [kind]: name, ...keys }]);
    for (const reply of [await api('PUT', path, keys), await api('DELETE', path)]) {
      expect(reply.body).toMatchObject({ status: 409, detail: expect.stringContaining(join(dir, 'a.yaml')) });
    }
    expect((await api('PUT', `${path}?overwrite=true`, { ...keys, title: 'Mine' })).status).toBe(200);
    const { warnings } = (await apply(dir, [{ [kind]: name, ...keys }])).body;
    expect(warnings).toContain(`A file replaces what was last saved through the API for ${name}.`);
  });
});

it("gives a form a schedule's coming slots, or its fault", async () => {
  const { slots } = await get('/schedule?cron=30+9+*+*+*&timezone=Asia/Tokyo&count=3');
  expect(slots.map((slot) => slot.slice(10))).toEqual(Array(3).fill('T00:30:00.000Z'));
  expect(new Set(slots).size).toBe(3);
  expect((await get('/schedule?cron=5/15+*+*+*+*')).errors).toMatchObject([
    { field: 'schedule', fix: expect.stringContaining('5-59/15') },
  ]);
  expect((await get('/schedule?cron=@daily&timezone=Berlin')).errors).toMatchObject([{ field: 'timezone' }]);
});

it('rebuilds skills and revisions to the same rows', async () => {
  const { json } = await gateway.cli('replay', '--verify', '--json');
  const rebuilt = json.rebuilt.filter(({ name }) => ['skills', 'revisions'].includes(name));
  expect(rebuilt.map(({ rows, differences }) => [rows > 0, differences])).toEqual([
    [true, 0],
    [true, 0],
  ]);
  expect(json.rebuilt.filter(({ differences }) => differences > 0)).toEqual([]);
});
