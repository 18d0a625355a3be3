import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import which from 'which';
import { eventually, launchCli, midwatch, report, startUp, tempFolder } from '#libs/testing';
import { certificate, listen } from '../../../libs/probes/test/targets';

const PREFIX = '/ops/midwatch';
const HOSTILE = '<script>document.title = "x"</script><img src=x> & "ledger"';
const executablePath = which.sync('chromium', { nothrow: true });
const withBrowser = executablePath || process.env.CI ? it : it.skip;

const [short, long] = [certificate(5), certificate(90)];
const roots = join(tempFolder(), 'roots.pem');
writeFileSync(roots, short.cert + long.cert);
const stoppers = [];
const visits = [];
let up;
let site;

async function serve(server) {
  const target = await listen(server);
  stoppers.push(target.stop);
  return target;
}

beforeAll(async () => {
  site = await serve(
    createServer(({ url, headers }, response) => {
      visits.push({ url, key: headers['x-key'] });
      response.end(url === '/secret-path' ? 'stack trace' : `ok ${headers['x-key']}`);
    }),
  );
  up = await startUp({ env: { NODE_EXTRA_CA_CERTS: roots, MIDWATCH_POLL_MS: '200', MIDWATCH_STATUS_CACHE_MS: '200' } });
  await up.client.save({ external_check_url: `${site.origin}/canary` });
});
afterAll(() => Promise.all([up?.stop(), ...stoppers.map((stop) => stop())]));

/** A reverse proxy that serves Midwatch under a path, and can be cut or spoil signatures. */
async function startProxy() {
  const proxy = { cut: false, spoils: false };
  const server = createServer((incoming, response) => {
    if (proxy.cut || !incoming.url.startsWith(PREFIX)) return response.destroy();
    const { method, headers } = incoming;
    if (proxy.spoils) headers['midwatch-signature'] = '0'.repeat(64);
    const outgoing = request(up.url + incoming.url.slice(PREFIX.length), { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  return Object.assign(proxy, { url: (await serve(server)).origin + PREFIX });
}

async function addProber(env = {}) {
  const { prober_id, key } = (await up.api('POST', '/api/v1/probers', { network_label: 'cloud' })).body;
  const own = { MIDWATCH_PROBER_ID: prober_id, MIDWATCH_PROBER_KEY: key, MIDWATCH_CONTROL_ORIGIN: up.url };
  return { id: prober_id, env: { ...own, MIDWATCH_ALLOW_PRIVATE: '1', MIDWATCH_POLL_MS: '100', ...env } };
}

async function startProber(env) {
  const prober = await addProber(env);
  const running = await launchCli(['prober'], prober);
  stoppers.push(() => running.child.stop('SIGKILL', 1000));
  await eventually(() => expect(running.printed.stderr).toContain('is in contact'));
  return { ...prober, ...running };
}

const monitor = (name, more) => ({ monitor: name, interval: '1s', retries: 0, confirm: 1, recover: 1, ...more });
const read = async (path) => (await up.api('GET', `/api/v1/${path}`)).body;
const becomes = (name, state) =>
  eventually(async () => expect(await read(`monitors/${name}`)).toMatchObject({ state }));
const on = (prober) => ({ probes: { cloud: { prober: prober.id } } });

it.concurrent('sees each change of certificate, though the target keeps connections and sessions', async () => {
  const server = createHttpsServer({ ...short, keepAliveTimeout: 600_000 }, (_, response) => response.end());
  const tickets = server.getTicketKeys();
  const serveWith = (pair) => server.setSecureContext({ ...pair, ticketKeys: tickets });
  const { port } = await serve(server);
  const statuses = (subject) => async () =>
    (await up.client.incidents()).filter((one) => one.subject === subject).map(({ status }) => status);
  const reach = async (...expected) => {
    for (const name of ['cert-http', 'cert-tls']) {
      await eventually(async () => expect((await statuses(name)()).sort()).toEqual(expected));
    }
  };
  await up.client.save(
    monitor('cert-http', { http: { url: `https://localhost:${port}/`, expect: { cert_days: 10 } } }),
    monitor('cert-tls', { tls: { host: 'localhost', port, expect: { cert_days: 10 } } }),
    monitor('cert-name', { http: { url: `https://127.0.0.1:${port}/` } }),
  );

  await reach('open');
  expect((await read('monitors/cert-http')).reason).toContain(
    'expected at least 10 days left on the certificate, saw 4',
  );
  serveWith(long);
  await reach('resolved');
  const { attempts } = (await up.api('POST', '/api/v1/monitors/cert-http/check')).body;
  expect(attempts).toMatchObject([{ passed: true, status: 200, cert_days: 89, tls_ms: expect.any(Number) }]);
  serveWith(short);
  await reach('open', 'resolved');
  expect((await read('monitors/cert-name')).reason).toContain('TLS with 127.0.0.1 failed');
  // Closing a connection straight after its handshake once crashed Node, and `up` hid that by restarting it.
  expect(up.output()).not.toContain('prober ended');
});

it.concurrent(
  'while cut off, tells both destinations and keeps probing; then hands that in, and tells them again',
  async () => {
    const notices = { '/hook': [], '/slack': [] };
    let slackIsDown = true;
    const chat = await serve(
      createServer(async (incoming, response) => {
        const body = await json(incoming);
        if (incoming.url === '/slack' && slackIsDown) return response.writeHead(500).end();
        notices[incoming.url].push(body);
        response.end('ok');
      }),
    );
    const proxy = await startProxy();
    const prober = await startProber({
      MIDWATCH_CONTROL_ORIGIN: `${proxy.url}/`,
      MIDWATCH_WATCH_WEBHOOK_URL: `${chat.origin}/hook`,
      MIDWATCH_WATCH_SLACK_URL: `${chat.origin}/slack`,
      MIDWATCH_WATCH_AFTER_MS: '300',
    });
    await up.client.save(
      monitor('buffered', { http: { url: `${site.origin}/buffered` }, window: '5m', ...on(prober) }),
    );
    await becomes('buffered', 'healthy');
    const checks = () => visits.filter(({ url }) => url === '/buffered').length;

    proxy.cut = true;
    const wanted = checks() + 3;
    await eventually(() => expect(checks()).toBeGreaterThanOrEqual(wanted));
    await eventually(() => expect(notices['/hook']).toHaveLength(1));
    slackIsDown = false;
    await eventually(() => expect(notices['/slack']).toHaveLength(1));
    proxy.cut = false;

    await eventually(() => {
      expect(notices['/hook'].map(({ type }) => type)).toEqual(['control_plane.lost', 'control_plane.back']);
      expect(notices['/slack'].map(({ text }) => /cannot reach|is back in/.exec(text)[0])).toEqual([
        'cannot reach',
        'is back in',
      ]);
    });
    // It goes on checking, so only a moment at which nothing is missing shows that none was lost.
    await eventually(async () => {
      const { slots } = await read('monitors/buffered/slots?limit=200');
      expect(slots.filter(({ verdict }) => verdict === 'passing')).toHaveLength(checks());
    });
    prober.child.process.kill('SIGTERM');
    expect(await prober.closed).toBe(0);
  },
);

it.concurrent('tells of a control plane that refuses it, and probes again once it is welcome', async () => {
  const notices = [];
  const hook = await serve(
    createServer(async (incoming, response) => response.end(`${notices.push(await json(incoming))}`)),
  );
  const proxy = await startProxy();
  const prober = await startProber({
    MIDWATCH_CONTROL_ORIGIN: proxy.url,
    MIDWATCH_WATCH_WEBHOOK_URL: hook.origin,
    MIDWATCH_WATCH_AFTER_MS: '1000',
  });
  await up.client.save(monitor('unwelcome', { http: { url: `${site.origin}/unwelcome` }, ...on(prober) }));
  await becomes('unwelcome', 'healthy');

  proxy.spoils = true;
  await eventually(() => {
    expect(prober.printed.stderr).toContain('stays to watch');
    expect(notices).toMatchObject([{ type: 'control_plane.lost', text: expect.stringContaining('401') }]);
  });
  proxy.spoils = false;
  await eventually(() => expect(notices.slice(1)).toMatchObject([{ type: 'control_plane.back' }]));
  const checks = () => visits.filter(({ url }) => url === '/unwelcome').length;
  const wanted = checks() + 2;
  await eventually(() => expect(checks()).toBeGreaterThanOrEqual(wanted));
});

it.concurrent('keeps its credential to itself, allows for a wrong clock, and ends when it is revoked', async () => {
  const skew = join(tempFolder(), 'skew.js');
  writeFileSync(skew, 'const { now } = Date; Date.now = () => now() + 3_600_000;');
  const prober = await startProber({
    NODE_OPTIONS: `--require ${skew}`,
    MIDWATCH_NETWORK_LABEL: 'garage',
    MIDWATCH_CREDENTIAL_LEDGER: `${site.origin} X-Key: s3cret-token`,
  });
  const http = { url: `${site.origin}/private`, credential: 'ledger', expect: { contains: 'other' } };
  await up.client.save(monitor('private', { http, ...on(prober) }));
  await becomes('private', 'failing');
  expect(new Set(visits.filter(({ key }) => key === 's3cret-token').map(({ url }) => url))).toEqual(
    new Set(['/private']),
  );
  expect(JSON.stringify(await up.client.log()) + prober.printed.all).not.toContain('s3cret');
  expect(prober.printed.stderr).toMatch(/clock is 3\d{3}s ahead/);
  expect(prober.printed.stderr).toMatch(/garage.*added as .*cloud/);

  await up.api('DELETE', `/api/v1/probers/${prober.id}`);
  expect(await prober.closed).toBe(64);
  expect(prober.printed.stderr).toContain('revoked');
});

it.concurrent.each([
  [{ MIDWATCH_PROBER_KEY: 'wrong' }, 'Check MIDWATCH_PROBER_ID and MIDWATCH_PROBER_KEY'],
  [{ MIDWATCH_PROBER_ID: '' }, 'MIDWATCH_PROBER_ID is not set'],
  [{ MIDWATCH_CONTROL_ORIGIN: 'ftp://127.0.0.1' }, 'starts with https://'],
])('ends with advice for %j', async (env, advice) => {
  expect(await midwatch(['prober'], await addProber(env))).toMatchObject({
    code: 64,
    stderr: expect.stringContaining(advice),
  });
});

describe('the status page', () => {
  const anonymous = async (path) => {
    const reply = await fetch(up.url + path);
    return { status: reply.status, type: reply.headers.get('content-type'), text: await reply.text() };
  };
  const badgeSays = (path, words) =>
    eventually(async () => expect((await anonymous(`/status/${path}`)).text).toContain(`${words}</title>`));

  beforeAll(async () => {
    await up.client.save(
      monitor('shop', { title: 'Shop', public: true, http: { url: site.origin } }),
      monitor('ledger', {
        title: HOSTILE,
        public: true,
        http: { url: `${site.origin}/secret-path`, expect: { contains: 'ok' } },
      }),
      monitor('hidden', { http: { url: site.origin } }),
      { runner: 'backup', public: true, builtin: 'noop' },
      { runner: 'unrun', public: true, builtin: 'noop' },
      {
        runner: 'export',
        public: true,
        entrypoint: `${report({ error: { class: 'tool', symptom: 'disk full' } })}; exit 1`,
        retries: 0,
      },
    );
    await Promise.all([up.client.finish('backup'), up.client.finish('export')]);
    await badgeSays('monitors/shop.svg', 'Shop: healthy');
    await badgeSays('monitors/ledger.svg', ': failing');
    await badgeSays('runners/backup.svg', 'backup: healthy');
    await badgeSays('runners/export.svg', 'export: failing');
  });

  it('shows only what is public, with no URL and no error', async () => {
    const page = await anonymous('/status');
    expect(page).toMatchObject({ status: 200, type: 'text/html; charset=utf-8' });
    expect(page.text).toContain('2 of 5 are failing');
    expect(page.text).not.toMatch(/127\.0\.0\.1|http:|secret-path|stack trace|expected|disk full|>hidden|<script|<img/);
    await badgeSays('monitors/shop.svg?uptime=30d', 'Shop 30d: 100%');
    await badgeSays('runners/unrun.svg?uptime=24h', 'unrun 24h: no data');
    const [hidden, unknown] = await Promise.all(
      ['hidden', 'nothing'].map((name) => anonymous(`/status/monitors/${name}.svg`)),
    );
    expect(hidden.status).toBe(404);
    expect(hidden).toEqual(unknown);
  });

  it('has its figures in the API too', async () => {
    expect(await read('monitors/ledger/uptime')).toMatchObject({
      '24h': { ratio: 0 },
      incidents: [{ ended_at: null }],
    });
    expect((await read('uptime?monitors=Shop,nothing')).items).toMatchObject([{ name: 'shop', '90d': { ratio: 1 } }]);
    expect((await read('runners/backup/uptime')).days).toHaveLength(90);
    const { step_seconds, points } = await read('monitors/shop/latency');
    expect([step_seconds, points[0]]).toMatchObject([300, { failed: 0, mean_ms: expect.any(Number) }]);
    expect((await up.api('GET', '/api/v1/monitors/nothing/latency')).status).toBe(404);
  });

  withBrowser('fits a phone and a desk, under a path behind a proxy', async () => {
    const args = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
    const browser = await chromium.launch({ executablePath: executablePath ?? 'chromium', args });
    try {
      const proxy = await startProxy();
      const page = await browser.newPage({ javaScriptEnabled: false });
      await page.goto(`${proxy.url}/status`);
      for (const [width, days] of [
        [390, 30],
        [1440, 90],
      ]) {
        await page.setViewportSize({ width, height: 800 });
        expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
        expect(await page.locator('.days').first().locator('i:visible').count()).toBe(days);
      }
      await page.getByRole('link', { name: `Badge for ${HOSTILE}` }).click();
      expect(await page.locator('text').allTextContents()).toEqual([`${HOSTILE.slice(0, 39)}…`, 'failing']);
    } finally {
      await browser.close();
    }
  });

  it('does not call an outage ongoing while its monitor is paused', async () => {
    const ongoing = async () => (await anonymous('/status')).text.match(/Ongoing|its end was not seen/g).sort();
    expect(await ongoing()).toEqual(['Ongoing', 'Ongoing']);
    await up.api('POST', '/api/v1/monitors/ledger/pause');
    await eventually(async () => expect(await ongoing()).toEqual(['Ongoing', 'its end was not seen']));
  });

  it('drops what is no longer public', async () => {
    await up.client.save(monitor('shop', { http: { url: site.origin } }));
    await eventually(async () => expect((await anonymous('/status')).text).not.toMatch(/shop/i));
  });
});
