import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { eventually, startProvider, startReceiver, startService, startUp, tempFolder } from '#libs/testing';
import { Reader } from './reader';

const ROOT = join(__dirname, '../../../..');
const POLL = { MIDWATCH_POLL_MS: '200' };
const site = createServer((_, response) => response.end('ok'));
let up, receiver, slack, provider, env, siteUrl;

beforeAll(async () => {
  [receiver, slack, provider] = await Promise.all([startReceiver(), startService('slack'), startProvider('anthropic')]);
  await once(site.listen(0, '127.0.0.1'), 'listening');
  siteUrl = `http://127.0.0.1:${site.address().port}`;
  up = await startUp({ env: { ...POLL, MIDWATCH_GROUP_MS: '0', ANTHROPIC_BASE_URL: provider.url } });
  await up.client.save({ external_check_url: siteUrl });

  const bin = tempFolder();
  const launcher = `#!/bin/sh\nexec '${process.execPath}' '${ROOT}/dist/apps/cli/src/main.js' "$@"\n`;
  writeFileSync(join(bin, 'midwatch'), launcher, { mode: 0o755 });
  const { PATH, HOME, NODE_OPTIONS, XDG_CACHE_HOME, MIDWATCH_POSTGRES_BIN, MIDWATCH_NATS_SERVER } = process.env;
  const inherited = { HOME, NODE_OPTIONS, XDG_CACHE_HOME, MIDWATCH_POSTGRES_BIN, MIDWATCH_NATS_SERVER };
  env = { ...inherited, ...POLL, PATH: `${bin}:${PATH}`, MIDWATCH_DATA: up.data, MIDWATCH_ALLOW_PRIVATE: '1' };
});
afterAll(async () => {
  await Promise.all([up, receiver, slack, provider].map((server) => server?.stop()));
  site.close().closeAllConnections();
});

/** Follows a page in a folder of its own, with every address on loopback. */
async function follow(name, files = {}) {
  const reader = new Reader(env);
  const page = readFileSync(join(ROOT, 'docs', name), 'utf8')
    .replaceAll('/srv/orders', reader.cwd)
    .replaceAll('https://example.org/hooks/page', receiver.url)
    .replace(/https:\/\/(shop\.example\.org|example\.com)/g, siteUrl)
    .replace(/https:\/\/midwatch\.example\.org|http:\/\/127\.0\.0\.1:7433/g, up.url)
    .replace('$ midwatch up ', '$ midwatch up --port 0 ')
    // No slot may come while the test runs.
    .replaceAll('30 2 * * *', `30 ${(new Date().getUTCHours() + 12) % 24} * * *`);
  for (const [file, text] of Object.entries(files)) reader.write(file, text);
  // These stand for the pages' `npm install`.
  mkdirSync(join(reader.cwd, 'node_modules'));
  symlinkSync(ROOT, join(reader.cwd, 'node_modules/midwatch'));
  symlinkSync(join(ROOT, 'node_modules/@anthropic-ai'), join(reader.cwd, 'node_modules/@anthropic-ai'));
  await reader.follow(page, () => slack.messages.map(({ text }) => text));
  return { cwd: reader.cwd, lastOutput: reader.lastOutput };
}

describe('on one installation', () => {
  it.concurrent('gets started', async () => {
    await follow('getting-started.md');
    expect(await up.client.runner('hello')).toMatchObject({ state: 'paused', revision: 2 });
  });

  it.concurrent('moves a crontab over', async () => {
    const { cwd } = await follow('guides/from-cron.md', { 'hook-secret.txt': receiver.secret });
    const [exported] = readdirSync(join(cwd, 'out'));
    expect(exported).toMatch(/^\d{4}-\d\d-\d\d\.csv$/);
    expect(readFileSync(join(cwd, 'out', exported), 'utf8')).toBe('1001,paid\n1003,paid\n');
    const paged = () =>
      receiver.deliveries.filter(({ body }) => body.kind === 'page').map(({ body }) => body.incident?.class);
    await eventually(() => expect(paged()).toEqual(expect.arrayContaining(['kill_switch', 'state'])));

    // The promise of a page after 26 hours with no file, in a second.
    rmSync(join(cwd, 'out'), { recursive: true });
    const runbook = join(cwd, 'runbooks/export-orders.yaml');
    writeFileSync(runbook, readFileSync(runbook, 'utf8').replace('window: 26h', 'window: 1s'));
    await up.cli('apply', runbook);
    await eventually(async () => expect((await up.cli('check', 'export-orders')).code).toBe(5));
    await eventually(() => expect(paged()).toContain('productivity'));
  });

  it.concurrent('puts an agent under a budget', async () => {
    await follow('guides/agent-budget.md', { 'anthropic-key.txt': provider.key });
    // Of three runs, the one over its budget never reached the provider.
    expect(provider.calls.map(({ status }) => status)).toEqual([200, 200]);
  });

  it.concurrent('watches a site from two networks', async () => {
    await follow('guides/two-networks.md');
    const [, drill] = (await up.api('GET', '/api/v1/events?type=monitor.saved&subject=shop')).body.items;
    expect(new Set(drill.data.probes.map(({ network }) => network)).size).toBe(2);
  });

  it.concurrent('gets paged, with the page that the guide shows', async () => {
    await follow('guides/get-paged.md', { 'slack-url.txt': slack.channel.url });
    const { body } = await up.api('GET', '/api/v1/incidents/ledger-sync.unknown.1');
    expect(body).toMatchObject({ status: 'resolved', paged: true });
  });

  it.concurrent('reacts to finished runs', async () => {
    const { cwd } = await follow('guides/react-to-runs.md');
    const [last] = (await up.api('GET', '/api/v1/events?type=runner.completed&subject=export')).body.items;
    expect(readFileSync(join(cwd, 'position'), 'utf8')).toBe(String(last.position));
  });
});

it('backs up what the other guides left, and restores it', async () => {
  await up.client.save({ runner: 'kept', builtin: 'noop' });
  const { lastOutput } = await follow('guides/upgrade-and-restore.md');
  expect(lastOutput).toMatch(/^kept\s+active/m);
});

it('follows every guide', () => {
  const source = readFileSync(__filename, 'utf8');
  const guides = readdirSync(join(ROOT, 'docs/guides'));
  expect(guides.filter((guide) => !source.includes(`follow('guides/${guide}'`))).toEqual([]);
});

it('fails a page whose command fails, or prints something else', async () => {
  const block = (text) => new Reader(env).follow(`\`\`\`console\n${text}\n\`\`\`\n`);
  await expect(block('$ false')).rejects.toThrow('exited with 1');
  await expect(block('$ echo one\ntwo')).rejects.toThrow('lacks the line: two');
});
