import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { loadEmbedded } from '#libs/embedded';
import { eventually, HAS_BROWSER, launchBrowser, openDashboard, PHONE, startUp, tempFolder } from '#libs/testing';

const nginx = which.sync('nginx', { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });
const inBrowser = HAS_BROWSER ? it : it.skip;
const behindNginx = HAS_BROWSER && (nginx || process.env.CI) ? it : it.skip;
let up;
let browser;

beforeAll(async () => {
  [up, browser] = await Promise.all([startUp(), HAS_BROWSER ? launchBrowser() : undefined]);
  await up.client.save({ runner: 'first', builtin: 'noop' });
});
afterAll(() => Promise.all([browser?.close(), up?.stop()]));

function call(method, path, headers, body) {
  return fetch(`${up.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
}

async function logIn(secret) {
  const reply = await call('POST', '/session', { 'midwatch-session': '1' }, { secret });
  const set = reply.headers.get('set-cookie');
  return { status: reply.status, set, cookie: set?.split(';')[0] };
}

it('opens one session with a link, in a cookie that scripts and other sites cannot use', async () => {
  const code = new URL((await up.cli('login')).stdout).hash.slice(1);
  const tries = await Promise.all([logIn(code), logIn(code), logIn(code)]);
  expect(tries.map(({ status }) => status).sort()).toEqual([201, 401, 401]);
  const { set, cookie } = tries.find(({ status }) => status === 201);
  expect(set).toMatch(/; HttpOnly; SameSite=Strict$/);

  expect((await call('POST', '/runners/first/pause', { cookie })).status).toBe(403);
  expect((await call('POST', '/session', {}, { secret: up.token })).status).toBe(403);
  expect((await up.client.runner('first')).state).toBe('active');
  expect((await call('POST', '/runners/first/resume', { cookie, 'midwatch-session': '1' })).status).toBe(200);

  await call('DELETE', '/session', { cookie, 'midwatch-session': '1' });
  expect((await call('GET', '/session', { cookie })).status).toBe(401);
});

it("gives a session its token's name and role, and ends it with that token", async () => {
  const { token, token_id } = await up.client.createToken({ role: 'operate', name: 'night shift' });
  const headers = { cookie: (await logIn(token)).cookie, 'midwatch-session': '1' };
  expect((await call('GET', '/secrets', headers)).status).toBe(403);
  await call('POST', '/runners/first/pause', headers);
  expect((await up.client.events({ type: 'runner.paused' }, 1))[0].data.by).toBe('night shift');
  await up.client.revokeToken(token_id);
  expect((await call('GET', '/session', headers)).status).toBe(401);
});

inBrowser('logs in by the link that up printed, and by a pasted token on the view that was asked for', async () => {
  const page = await browser.newPage({ viewport: PHONE });
  const [link] = /http\S+\/login#\S+/.exec(up.output());
  await page.goto(link);
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  expect(page.url()).toBe(`${up.url}/`);
  await page.getByRole('button', { name: 'More' }).click();
  await page.getByRole('button', { name: 'Log out' }).click();
  await page.getByLabel('Token').waitFor();

  await page.goto(link);
  await page.getByText('That link is used or expired').waitFor();
  await page.goto(`${up.url}/runners`);
  await page.getByLabel('Token').fill(up.token);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Runners' }).waitFor();
  await page.close();
});

inBrowser('stays logged in when the refusal of an earlier question comes late', async () => {
  const page = await browser.newPage();
  const overview = page.getByRole('heading', { name: 'Overview' });
  const refusal = new Promise((resolve) =>
    page.route('**/api/v1/session', (route) =>
      route.request().method() === 'GET' ? resolve(route) : route.continue(),
    ),
  );
  await page.goto((await up.client.loginLink()).url);
  await overview.waitFor();
  const late = page.waitForResponse((reply) => reply.status() === 401);
  await (await refusal).fulfill({ status: 401, contentType: 'application/problem+json', json: { status: 401 } });
  await (await late).finished();
  await page.getByRole('link', { name: 'Runners' }).click();
  await page.getByRole('link', { name: 'first', exact: true }).waitFor();
  await page.close();
});

behindNginx('works under a path behind nginx, and catches up with no reload after the gateway restarts', async () => {
  const proxy = await startNginx('/ops/midwatch');
  try {
    const { page, go, audit } = await openDashboard(browser, up, { base: proxy.base });
    await go('/runners/first');
    await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Runners' }).click();
    await page.getByRole('link', { name: 'first', exact: true }).waitFor();
    expect(page.url()).toBe(`${proxy.base}/runners`);
    await page.evaluate('window.neverReloaded = true');

    // While `up` is frozen, nothing restarts the gateway.
    const pids = up.pids();
    process.kill(pids.up, 'SIGSTOP');
    process.kill(pids.services, 'SIGKILL');
    const notice = page.getByText('The live feed is cut');
    await notice.waitFor().finally(() => process.kill(pids.up, 'SIGCONT'));
    await eventually(() => up.client.save({ runner: 'second', builtin: 'noop' }));
    await page.getByRole('link', { name: 'second', exact: true }).waitFor();
    await notice.waitFor({ state: 'detached' });

    await up.client.save({ runner: 'third', builtin: 'noop' });
    await page.getByRole('link', { name: 'third', exact: true }).waitFor();
    expect(await page.evaluate('window.neverReloaded')).toBe(true);
    await audit();

    const status = await fetch(`${proxy.base}/status/`);
    expect([status.status, status.url]).toEqual([200, `${proxy.base}/status`]);
  } finally {
    await proxy.child.stop('SIGTERM', 10_000);
  }
});

async function startNginx(prefix) {
  const { Child, onFreePort, tethered } = await loadEmbedded();
  const dir = tempFolder();
  return onFreePort('127.0.0.1', [], async (port) => {
    const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (use) => `${use}_temp_path ${dir}/${use};`,
    );
    const server = `server { listen 127.0.0.1:${port}; location ${prefix}/ { proxy_pass ${up.url}/; } }`;
    const process = `daemon off; master_process off; pid ${dir}/pid; events {}`;
    writeFileSync(join(dir, 'nginx.conf'), `${process} http { access_log off; ${folders.join(' ')} ${server} }`);
    const [program, ...args] = tethered([nginx, '-p', dir, '-c', 'nginx.conf', '-e', 'errors']);
    const child = new Child(spawn(program, args, { stdio: 'ignore' }));
    const base = `http://127.0.0.1:${port}${prefix}`;
    await eventually(async () => expect((await fetch(`${base}/health`)).status).toBe(200));
    return { base, child };
  });
}
