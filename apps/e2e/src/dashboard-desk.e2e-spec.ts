import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import {
  DESK,
  eventually,
  HAS_BROWSER,
  launchBrowser,
  openDashboard,
  PHONE,
  report,
  startReceiver,
  startUp,
} from '#libs/testing';

const HOSTILE = '<img src=x onerror=alert(1)><b>bold</b>';
const inBrowser = HAS_BROWSER ? it : it.skip;
let up;
let browser;
let receiver;
/** A light desk and a dark phone, both the owner's. */
let desk;
let phone;

beforeAll(async () => {
  if (!HAS_BROWSER) return;
  [up, browser, receiver] = await Promise.all([
    startUp({ env: { MIDWATCH_POLL_MS: '300' } }),
    launchBrowser(),
    startReceiver(),
  ]);
  const output = (title) => ({ output: { target: 'work_item', title, body: `About ${title}`, key: title } });
  const letter = (item) => ({ dead_letter: { item: { customer: item }, reason: `no customer ${item}` } });
  const pager = { type: 'webhook', url: receiver.url, secret: receiver.secret };
  await up.client.save(
    {
      external_check_url: `${up.url}/health`,
      channels: { ana: pager, ben: pager },
      rotations: { primary: { members: ['ana', 'ben'], start: '2024-01-01T09:00', every: '7d', escalate_after: '1h' } },
    },
    {
      runner: 'audit',
      entrypoint: report(...['one', 'two', 'three', 'four', 'five', 'six', HOSTILE].map(output)),
      outputs: [{ target: 'work_item' }],
    },
    { runner: 'books', entrypoint: 'test -e books-mended', on: [{ event: 'invoice.paid' }] },
    { runner: 'refunds', entrypoint: 'exit 1', on: [{ event: 'invoice.refunded' }] },
    {
      runner: 'ledger',
      entrypoint: report({ error: { class: 'state', symptom: HOSTILE } }),
      alerts: { page: 'primary' },
    },
    { runner: 'stock', entrypoint: report({ error: { class: 'state', symptom: `${HOSTILE} in stock` } }) },
    {
      runner: 'picky',
      entrypoint: `if [ -e picky-mended ]; then touch drained; else ${report(...['ada', 'bo', HOSTILE].map(letter))}; fi`,
      drain: true,
    },
  );
  for (const type of ['invoice.paid', 'invoice.sent', 'invoice.refunded'])
    await up.api('POST', '/api/v1/events', { type, data: { note: HOSTILE } });
  [desk, phone] = await Promise.all([
    openDashboard(browser, up),
    openDashboard(browser, up, { viewport: PHONE, colorScheme: 'dark' }),
    ...['audit', 'ledger', 'stock', 'picky'].map((name) => up.client.finish(name)),
  ]);
});
afterAll(() => Promise.all([browser?.close(), up?.stop(), receiver?.stop()]));

const get = async (route) => (await up.api('GET', `/api/v1${route}`)).body;
const button = (place, name) => place.getByRole('button', { name, exact: true });
const link = (place, name) => place.getByRole('link', { name, exact: true });
const rows = (page, table) => page.getByRole('table', { name: table, exact: true }).locator('tbody tr:not(.spacer)');
const gone = (locator) => locator.waitFor({ state: 'detached' });
const hasRows = (page, table, count) => eventually(async () => expect(await rows(page, table).count()).toBe(count));

async function showsMarkupAsText(place) {
  await place.getByText(HOSTILE).first().waitFor();
  expect(await place.locator('img[src="x"], b').count()).toBe(0);
}

inBrowser('approves and rejects outputs, singly, together and by keyboard', async () => {
  const { page } = desk;
  await desk.go('/review');
  await showsMarkupAsText(page);
  await desk.audit();
  await button(page, 'Approve one').click();
  await hasRows(page, 'Held', 6);

  await link(page, 'two').press('Enter');
  const dialog = page.getByRole('dialog', { name: 'two' });
  await dialog.getByText('About two').waitFor();
  await desk.audit();
  await button(dialog, 'Reject').press('Enter');
  await gone(dialog);

  for (const title of ['three', 'four']) await page.getByLabel(`Select ${title}`).press('Space');
  await button(page, 'Approve the selected').click();
  await hasRows(page, 'Held', 3);
  await page.getByLabel('Select all').click();
  await page.getByLabel(`Select ${HOSTILE}`).uncheck();
  await button(page, 'Reject the selected').click();
  await hasRows(page, 'Held', 1);

  const { items } = await get('/outputs');
  expect(Object.fromEntries(items.map(({ title, status }) => [title, status]))).toEqual({
    one: 'applied',
    two: 'rejected',
    three: 'applied',
    four: 'applied',
    five: 'rejected',
    six: 'rejected',
    [HOSTILE]: 'held',
  });
});

inBrowser("changes an item's status, which another tab sees with no reload", async () => {
  await link(desk.page, 'Work items').click();
  await button(desk.page, 'Done').click();
  await desk.page.getByText('None is done.').waitFor();
  await phone.go('/review/work-items');
  await phone.page.getByLabel('Status of three').selectOption('Done');
  await link(desk.page, 'three').waitFor();
  expect((await get('/outputs?item_status=done')).items.map(({ title }) => title)).toEqual(['three']);
  await phone.audit();
});

inBrowser('filters events by status and type, and retries a failed one', async () => {
  const { page } = desk;
  await link(page, 'Events').click();
  await hasRows(page, 'Events', 6);
  await button(page, '2 failed').click();
  await hasRows(page, 'Events', 2);
  await desk.audit();
  await page.getByLabel('Type').fill('invoice.paid');
  await hasRows(page, 'Events', 1);
  expect(new URL(page.url()).search).toBe('?status=failed&type=invoice.paid');

  await link(page, 'invoice.paid').click();
  await showsMarkupAsText(page.getByRole('region', { name: 'Payload' }));
  await desk.audit();
  writeFileSync(join(up.client.dir, 'books-mended'), '');
  await button(page, 'Retry invoice.paid').click();
  await rows(page, 'Runs it started').getByText('succeeded').waitFor();
  expect((await up.client.history('books')).map(({ status }) => status)).toEqual(['failed', 'succeeded']);
});

inBrowser("acknowledges with one tap from a page's link, and completes the runbook entry", async () => {
  const { body } = await eventually(() => {
    const [page] = receiver.deliveries.filter(({ body }) => body.kind === 'page');
    expect(page).toBeDefined();
    return page;
  });
  const route = `/incidents/${body.incident.incident_id}`;
  const { page } = phone;
  const isInSight = async (locator) => {
    const { y, height } = await locator.boundingBox();
    return y >= 0 && y + height < PHONE.height / 2;
  };
  await phone.go(route);
  expect(await isInSight(button(page, 'Acknowledge ledger'))).toBe(true);
  await showsMarkupAsText(page.getByRole('region', { name: 'Symptom' }));
  const [{ on_call }] = (await get('/rotations')).items;
  await page.getByText(`${on_call}, for primary`).waitFor();
  await rows(page, 'Notices')
    .filter({ hasText: `page to ${on_call}` })
    .getByText('accepted')
    .waitFor();
  await button(page, 'Snooze').click();
  await button(page, '1 hour').click();
  await page.getByText('It is snoozed').waitFor();
  await phone.audit();

  const stranger = await browser.newPage({ viewport: PHONE, hasTouch: true });
  await stranger.goto(/^ACK +(\S+)/m.exec(body.text)[1]);
  expect(await isInSight(button(stranger, 'Acknowledge'))).toBe(true);
  await button(stranger, 'Acknowledge').tap();
  await page.locator('.page-head').getByText('acknowledged').waitFor();
  await stranger.close();

  await link(desk.page, 'Incidents').click();
  await hasRows(desk.page, 'Runbook entries to finish', 2);
  await desk.audit();
  await page.getByLabel('Fix').fill('Deleted the rows');
  await page.getByLabel('Prevention').fill('A unique key');
  await button(page, 'Save the entry').click();
  await hasRows(desk.page, 'Runbook entries to finish', 1);
  expect((await get(`${route}/handling`)).entry).toMatchObject({ fix: 'Deleted the rows', prevention: 'A unique key' });

  await button(page, 'Resolve').click();
  await button(page.getByRole('dialog'), 'Resolve').click();
  await link(rows(desk.page, 'Resolved incidents'), 'ledger').waitFor();
});

inBrowser('retries one dead letter and discards another', async () => {
  const { page } = phone;
  await phone.go('/dead-letters');
  await hasRows(page, 'Dead letters', 3);
  await showsMarkupAsText(page);
  await phone.audit();
  const row = (item) => rows(page, 'Dead letters').filter({ hasText: `no customer ${item}` });
  await row('ada').getByText('Details').click();
  await page.getByRole('dialog').getByText('"customer": "ada"').waitFor();
  await page.keyboard.press('Escape');

  writeFileSync(join(up.client.dir, 'picky-mended'), '');
  await row('ada').getByText('Retry').click();
  await gone(row('ada'));
  expect(existsSync(join(up.client.dir, 'drained'))).toBe(true);
  await row('bo').getByText('Discard').click();
  await button(page.getByRole('dialog'), 'Discard').click();
  await gone(row('bo'));
  expect(await get('/dead-letters/counts')).toEqual({ depth: 1, draining: 0, alarmed: false });
});

inBrowser('adds a prober, shows its key once, and revokes it', async () => {
  const { page } = desk;
  await link(page, 'Settings').click();
  await button(page, 'Add a prober').click();
  await page.getByLabel('Network').fill('cloud');
  await page.keyboard.press('Enter');
  const environment = await page.getByLabel('Its environment').innerText();
  const [, id, key] = /PROBER_ID=(\S+)\nMIDWATCH_PROBER_KEY=(\S{32,})/.exec(environment);
  await desk.audit();
  await button(page, 'Done').click();
  await button(page, 'Add a prober').click();
  await page.getByLabel('Network').waitFor();
  expect(await page.content()).not.toContain(key);
  await page.keyboard.press('Escape');

  await button(page, `Revoke ${id}`).click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await rows(page, 'Probers').filter({ hasText: id }).getByText('revoked').waitFor();
  expect((await get('/probers')).items).toContainEqual(expect.objectContaining({ prober_id: id, status: 'revoked' }));
  await desk.audit();
});

inBrowser('tests a channel, keeps a secret unseen, makes a token and reads the outbox', async () => {
  const { page } = phone;
  await phone.go('/settings/channels');
  await button(page, 'Send a test to ben').click();
  await page.getByText('test accepted').waitFor();
  expect(receiver.deliveries.map(({ body }) => body.text)).toContainEqual(expect.stringContaining('a test of ben'));
  await phone.audit();

  await link(page, 'Outbox').click();
  await page.locator('summary', { hasText: 'stock' }).first().click();
  await showsMarkupAsText(page.locator('details[open]'));
  await phone.audit();

  await link(page, 'Secrets').click();
  await button(page, 'Add a secret').click();
  await page.getByLabel('Name').fill('9 lives');
  await page.getByLabel('Value').fill('a value to hide');
  await button(page, 'Save').click();
  await page.getByRole('alert').getByText('starts with no digit').waitFor();
  await page.getByLabel('Name').fill('LEDGER_TOKEN');
  await button(page, 'Save').click();
  await button(page, 'Remove LEDGER_TOKEN').waitFor();
  expect(await page.content()).not.toContain('a value to hide');
  await phone.audit();

  await link(page, 'Tokens').click();
  await button(page, 'Add a token').click();
  await page.getByLabel('Name').fill('deploys');
  await button(page, 'Add').click();
  const headers = { authorization: `Bearer ${await page.getByLabel('The token').innerText()}` };
  const status = async () => (await fetch(`${up.url}/api/v1/runners`, { headers })).status;
  expect(await status()).toBe(200);
  await button(page, 'Done').click();
  await phone.audit();
  await button(page, 'Revoke deploys').click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await eventually(async () => expect(await status()).toBe(401));
});

inBrowser('exports an archive', async () => {
  const { page } = desk;
  await link(page, 'Archive').click();
  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'Export').click()]);
  expect(gunzipSync(readFileSync(await download.path())).toString()).toContain('invoice.refunded');
  await desk.audit();
});

inBrowser('creates a monitor, sees it fail, checks it by hand and edits it', async () => {
  const { page } = desk;
  await link(page, 'Monitors').click();
  await page.getByText('No monitors yet').waitFor();
  await link(page, 'New monitor').click();
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill('shop');
  await page.getByLabel('Title').fill(HOSTILE);
  await page.getByLabel('URL').fill(`${up.url}/api/v1/runners`);
  await page.getByLabel('Interval').fill('soon');
  await button(page, 'Save').click();
  await page.getByLabel('Interval').and(page.locator('[aria-invalid="true"]:focus')).waitFor();
  await desk.audit();
  await page.getByLabel('Interval').fill('1s');
  await button(page, 'Save').click();

  await page.locator('.page-head').getByText('failing').waitFor();
  await showsMarkupAsText(page);
  const slots = page.getByRole('region', { name: 'Latest slots' });
  await slots
    .getByText(/HTTP 401.*Its canary passed/)
    .first()
    .waitFor();
  await slots.getByRole('radio', { checked: true }).press('ArrowLeft');
  await button(slots, 'Follow the newest').click();
  await button(page, 'Acknowledge shop').waitFor();
  await desk.audit();
  await button(page, 'Check now').click();
  await page.getByRole('dialog', { name: 'The check did not pass' }).getByText('HTTP 401').first().waitFor();
  await page.keyboard.press('Escape');

  await link(page, 'Edit').click();
  await page.getByLabel('Expected status').fill('401');
  for (const kind of ['tcp', 'http']) await page.getByLabel('It checks').selectOption(kind);
  await page.getByLabel('Timeout').fill('11s');
  await button(page, 'Save').click();
  await page.locator('.page-head').getByText('healthy').waitFor();
  expect((await get('/monitors/shop')).definition).toMatchObject({ timeout: 11, window: 74 });
  await button(page, 'Pause shop').click();
  await page.locator('.page-head').getByText('paused').waitFor();
});

inBrowser('saves the external check URL, and makes TCP, DNS and TLS monitors that get it as their canary', async () => {
  const { page } = desk;
  const field = (name) => page.getByRole('textbox', { name, exact: true });
  const canary_url = `${up.url}/login`;
  await link(page, 'Settings').click();
  await field('External check URL').fill(canary_url);
  await button(page, 'Save').click();
  await eventually(async () => expect(await get('/external-check')).toEqual({ url: canary_url }));

  const [host, port] = ['127.0.0.1', Number(new URL(up.url).port)];
  const resolver = `${host}:${port}`;
  const kinds = {
    tcp: [
      { Host: host, Port: port, 'Text to send': 'PING\\r\\n' },
      { host, port, send: 'PING\r\n' },
    ],
    dns: [
      { 'DNS name': 'shop.test', Resolver: resolver, 'Expected answers': '127.0.0.7\n127.0.0.8' },
      { name: 'shop.test', type: 'A', resolver, expect: { answers: ['127.0.0.7', '127.0.0.8'] } },
    ],
    tls: [
      { Host: host, Port: port, 'Days left, at least': 14 },
      { host, port, expect: { cert_days: 14 } },
    ],
  };
  for (const [kind, [typed, check]] of Object.entries(kinds)) {
    await desk.go('/new/monitor');
    await page.getByLabel('It checks').selectOption(kind);
    for (const [name, text] of Object.entries({ Name: kind, Interval: '1d', ...typed }))
      await field(name).fill(String(text));
    await button(page, 'Save').click();
    await link(page, 'Edit').waitFor();
    expect(await get(`/monitors/${kind}`)).toMatchObject({ definition: { [kind]: check }, probes: [{ canary_url }] });
    await up.api('DELETE', `/api/v1/monitors/${kind}`);
  }
  await up.api('POST', '/api/v1/external-check', { url: `${up.url}/health` });
});

inBrowser('lists monitors worst first, draws only the rows in sight, and reads on as it is scrolled', async () => {
  const quiet = Array.from({ length: 520 }, (_, index) => ({
    monitor: `site-${String(index).padStart(3, '0')}`,
    http: { url: `${up.url}/health` },
    interval: '1d',
  }));
  await up.client.save(...quiet, { monitor: 'wiki', http: { url: `${up.url}/api/v1/runs` }, interval: '1s' });
  const { page } = phone;
  await phone.go('/monitors');
  await button(page, '1 failing').waitFor();
  await rows(page, 'Monitors').first().filter({ hasText: 'wiki' }).waitFor();
  await phone.audit();
  await eventually(async () => {
    await page.keyboard.press('End');
    expect(await rows(page, 'Monitors').last().innerText()).toContain('shop');
  });
  expect(await page.getByRole('table').getAttribute('aria-rowcount')).toBe('523');
  expect(await rows(page, 'Monitors').count()).toBeLessThan(80);

  await page.getByLabel('Search').fill('V1/RUN');
  await hasRows(page, 'Monitors', 2);
  await button(page, '1 paused').click();
  await hasRows(page, 'Monitors', 1);
  expect((await up.api('GET', '/api/v1/overview/monitors?cursor=wiki')).status).toBe(400);
});

inBrowser('shows a read token every view, and no action', async () => {
  const tab = await openDashboard(browser, up, { role: 'read', viewport: DESK, colorScheme: 'dark' });
  const [{ position }] = (await get('/queue?status=failed')).items;
  const [{ incident_id }] = (await get('/incidents?subject=stock')).items;
  const [{ output_id }] = (await get('/outputs?status=held')).items;
  // Each with some text that shows only once it has what an action would apply to.
  const views = {
    '/incidents': 'in stock',
    [`/incidents/${incident_id}`]: 'not written yet',
    '/monitors?search=wiki': 'wiki',
    '/monitors/wiki': 'Target failing',
    '/monitors/wiki/edit': 'Only an admin',
    [`/review?output=${output_id}`]: 'Key',
    '/review/work-items': 'three',
    '/events': 'invoice.refunded',
    [`/events/${position}`]: 'refunds',
    '/dead-letters': 'no customer',
    '/settings': 'in contact',
    '/settings/channels': 'webhook',
    '/settings/tokens': 'Only an admin',
  };
  // Filters, and what only opens or closes something to read.
  const harmless = '[aria-pressed], [type="search"], [type="radio"], [aria-label^="Details"], [aria-label="Close"]';
  for (const [path, text] of Object.entries(views)) {
    await tab.go(path);
    await tab.page.locator(':is(.page, .dialog)').getByText(text).first().waitFor();
    const controls = tab.page.locator(
      `:is(.page, .dialog) :is(button, .button, input, select, textarea):not(${harmless})`,
    );
    expect([path, await controls.evaluateAll((all) => all.map(({ outerHTML }) => outerHTML))]).toEqual([path, []]);
    if (/^\/(incidents.|monitors\/wiki$|dead|review\/)/.test(path)) await tab.audit();
  }
});

inBrowser(
  "leads from the overview's spend and warnings, and drops an erased runner's outputs with no reload",
  async () => {
    const { page } = desk;
    for (const [card, heading] of Object.entries({ Spend: 'Runners', 'Set-up': 'Settings' })) {
      await desk.go('/');
      await page.getByRole('region', { name: card }).getByRole('link').first().click();
      await page.getByRole('heading', { name: heading, level: 1 }).waitFor();
    }
    await desk.go('/review/work-items?status=done');
    await link(page, 'three').waitFor();
    await up.client.erase('audit');
    await gone(link(page, 'three'));
  },
);
