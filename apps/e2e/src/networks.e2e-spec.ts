import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { eventually, startReceiver, startUp, tempFolder } from '#libs/testing';

const CLI = join(__dirname, '../../../dist/apps/cli/src/main.js');
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const IN_NAMESPACE = ['unshare', '--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const isolated = spawnSync(IN_NAMESPACE[0], [...IN_NAMESPACE.slice(1), 'true'], { env: { PATH } }).status === 0;

/** Loaded into a prober that has a namespace of its own. Its only way out is through these sockets in the file system. */
const UPLINK = `
const { connect, createServer } = require('node:net');
for (const [port, path] of JSON.parse(process.env.UPLINKS))
  createServer((inner) => require('node:stream').pipeline(inner, connect(path), inner, () => {})).listen(port, '127.0.0.1');
`;

let up;
let pager;
let target;
let canary;
const networks = {};
const servers = [];
const dead = new Set();

async function listening(server, ...address) {
  servers.push(server);
  await once(server.listen(...address), 'listening');
  return server.address().port;
}

/** With no namespaces, a site tells the networks apart by what each prober sends, and hangs up on one that is cut. */
function startSite() {
  const site = createServer((request, response) => {
    const network = networks[request.headers['x-network'] ?? request.url.slice(1)];
    if (dead.has(request.url) || (!isolated && network?.cut)) response.destroy();
    else response.end('ok');
  });
  return listening(site, 0, '127.0.0.1');
}

async function startNetwork(label) {
  const { prober_id, key } = (await up.api('POST', '/api/v1/probers', { network_label: label })).body;
  const network = (networks[label] = { id: prober_id, cut: false });
  const folder = tempFolder();
  const control = Number(new URL(up.url).port);
  const uplinks = isolated ? [control, target, canary].map((port) => [port, join(folder, `${port}`)]) : [];
  for (const [port, path] of uplinks) {
    const router = createTcpServer((inner) =>
      network.cut && port !== control ? inner.destroy() : pipeline(inner, connect(port, '127.0.0.1'), inner, () => {}),
    );
    await listening(router, path);
  }
  writeFileSync(join(folder, 'uplink.cjs'), UPLINK);
  const prober = [process.execPath, '--require', join(folder, 'uplink.cjs'), CLI, 'prober'];
  const [program, ...args] = isolated ? [...IN_NAMESPACE, ...prober] : prober;
  const env = {
    PATH,
    UPLINKS: JSON.stringify(uplinks),
    MIDWATCH_PROBER_ID: prober_id,
    MIDWATCH_PROBER_KEY: key,
    MIDWATCH_CONTROL_ORIGIN: up.url,
    MIDWATCH_ALLOW_PRIVATE: '1',
    MIDWATCH_POLL_MS: '200',
    MIDWATCH_CREDENTIAL_NETWORK: `http://127.0.0.1:${target} X-Network: ${label}`,
  };
  network.process = spawn(program, args, { env, stdio: 'ignore' });
}

beforeAll(async () => {
  if (!isolated) console.warn('This machine makes no network namespaces, so loopback servers cut the networks off.');
  const env = { MIDWATCH_PROBER_STALE_MS: '2000', MIDWATCH_POLL_MS: '500' };
  [up, pager, target, canary] = await Promise.all([startUp({ env }), startReceiver(), startSite(), startSite()]);
  await up.client.save({
    owner_email: 'ops@example.org',
    external_check_url: `http://127.0.0.1:${canary}/`,
    channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } },
  });
  await Promise.all(['home', 'cloud'].map(startNetwork));
});
afterAll(async () => {
  for (const { process } of Object.values(networks)) process?.kill('SIGKILL');
  for (const server of servers) server.close();
  await Promise.all([up?.stop(), pager?.stop()]);
});

async function watch(monitor, keys = {}) {
  const probeOn = (label) => ({ prober: networks[label].id, canary_url: `http://127.0.0.1:${canary}/${label}` });
  const body = {
    monitor,
    http: { url: `http://127.0.0.1:${target}/${monitor}`, credential: 'network' },
    ...{ interval: '1s', timeout: '30s', retries: 0, window: '1m' },
    probes: { home: probeOn('home'), cloud: probeOn('cloud') },
    alerts: { page: 'pager' },
    ...keys,
  };
  await up.client.apply({ documents: [{ file: `/${monitor}.yaml`, body }] });
  await becomes(monitor, 'healthy');
}
const get = async (path) => (await up.api('GET', `/api/v1${path}`)).body;
const becomes = (monitor, state) =>
  eventually(async () => expect((await get(`/monitors/${monitor}`)).state).toBe(state));
const notices = (monitor) =>
  pager.deliveries.map(({ body }) => body).filter(({ incident }) => incident?.subject === monitor);
const receives = (monitor, kinds) => eventually(() => expect(notices(monitor).map(({ kind }) => kind)).toEqual(kinds));
const hasSlots = (monitor, verdict, count) =>
  eventually(async () => {
    const { slots } = await get(`/monitors/${monitor}/slots?limit=200`);
    const found = slots.filter(
      (slot) => slot.verdict === verdict && slot.probes.every((one) => one.outcome !== 'pending'),
    );
    expect(found.length).toBeGreaterThanOrEqual(count);
    return found;
  });

it('pages once for a dead target, and resolves when it is back', async () => {
  await watch('ledger');
  dead.add('/ledger');
  await receives('ledger', ['page']);
  await hasSlots('ledger', 'failing', 3);
  dead.delete('/ledger');
  await receives('ledger', ['page', 'resolved']);
  await becomes('ledger', 'healthy');
  expect((await up.client.incidents()).filter(({ subject }) => subject === 'ledger')).toMatchObject([
    { class: 'monitor', status: 'resolved', paged: true },
  ]);
  expect((await up.api('POST', '/api/v1/monitors/ledger/check')).body).toMatchObject({
    passed: true,
    attempts: [{}, {}],
  });
});

it('is degraded, and pages nobody, while one network is cut off from the target and its canary', async () => {
  networks.home.cut = true;
  await becomes('ledger', 'degraded');
  const [slot] = await hasSlots('ledger', 'degraded', 3);
  expect(slot.probes).toMatchObject([
    { network: 'cloud', outcome: 'passed' },
    { network: 'home', outcome: 'failed', canary_passed: false },
  ]);
  expect(await up.client.log({ type: 'outage.opened' })).toHaveLength(1);
  expect(notices('ledger')).toHaveLength(2);
  networks.home.cut = false;
  await becomes('ledger', 'healthy');
});

it('mails the owner about a dead prober, and then pages that its monitor is blind', async () => {
  await watch('shop', { window: '3s', timeout: '2s', blind_after: '2s' });
  const { id, process } = networks.cloud;
  const mails = async () => (await up.client.outbox()).filter((mail) => JSON.stringify(mail).includes(id));
  // On a slow machine, it may have seemed silent before.
  const earlier = notices('shop').length;
  process.kill('SIGKILL');
  await eventually(async () => expect((await mails()).length).toBeGreaterThan(0));
  const { incident } = await eventually(() => {
    const page = notices('shop')
      .slice(earlier)
      .findLast(({ kind }) => kind === 'page');
    expect(page.incident.symptom).toContain(`prober ${id} on cloud is silent`);
    return page;
  });
  expect(incident.class).toBe('blind');
  await becomes('shop', 'unknown');
});
