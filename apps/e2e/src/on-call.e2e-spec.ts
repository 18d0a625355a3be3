import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import which from 'which';
import { eventually, report, startReceiver, startService, startSmtp, startUp } from '#libs/testing';

const HOSTILE = '<script>document.title = "x"</script><img src=x> & "drift"';
const STATE_ERROR = report({ error: { class: 'state', symptom: HOSTILE } });
const PREFIX = '/ops/midwatch';
const CROWD = Array.from({ length: 30 }, (_, index) => `crowd-${index}`);
const executablePath = which.sync('chromium', { nothrow: true });
const withBrowser = executablePath || process.env.CI ? it : it.skip;
if (withBrowser === it.skip)
  console.warn('There is no chromium on the PATH, so the test of the link in a browser is skipped.');

const servers = [];
const chat = [];
let up;
let ada;
let ben;
let smtp;
let duty;

async function listen(handler) {
  const server = createServer(handler);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

beforeAll(async () => {
  [smtp, duty] = await Promise.all([startSmtp(), startService('pagerduty')]);
  const env = { MIDWATCH_GROUP_MS: '2000', ...smtp.env };
  [up, ada, ben] = await Promise.all([startUp({ env }), startReceiver(), startReceiver()]);
  const proxy = await listen((incoming, reply) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(PREFIX)) return void reply.writeHead(404).end();
    const onward = request(up.url + url.slice(PREFIX.length), { method, headers, agent: false }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward);
  });
  const slack = await listen(async (incoming, reply) => {
    chat.push(await text(incoming));
    reply.end('ok');
  });
  const webhook = ({ url, secret }) => ({ type: 'webhook', url, secret });
  const rotation = { members: ['ada', 'ben'], every: '7d', start: '2100-01-04T09:00', timezone: 'UTC' };
  await up.client.save({
    owner_email: 'ops@example.org',
    public_url: proxy + PREFIX,
    channels: {
      duty: duty.channel,
      ada: webhook(ada),
      ben: webhook(ben),
      chat: { type: 'slack', url: `${slack}/hook` },
    },
    rotations: { oncall: { ...rotation, escalate_after: '1s' } },
  });
});
afterAll(async () => {
  for (const server of servers) server.close().closeAllConnections();
  await Promise.all([up?.stop(), ada?.stop(), ben?.stop(), smtp?.stop(), duty?.stop()]);
});

const pagesAt = (receiver, runner) => receiver.deliveries.filter(({ body }) => body.incident.subject === runner);
const statusOf = async (runner) => (await up.client.incidents()).find(({ subject }) => subject === runner).status;
const answer = (link, value) => fetch(link, { method: 'POST', body: new URLSearchParams({ answer: value }) });

/** Fails a runner of the rotation, and gives the link in the page that escalates. */
async function escalate(runner) {
  await up.client.save({ runner, entrypoint: STATE_ERROR, owner: 'oncall' });
  await up.client.start(runner);
  await eventually(() => expect([pagesAt(ada, runner).length, pagesAt(ben, runner).length]).toEqual([1, 1]));
  return /\nACK {3}(\S+)$/.exec(pagesAt(ben, runner)[0].body.text)[1];
}

withBrowser('escalates a page, whose link snoozes and acknowledges it in a browser', async () => {
  const link = await escalate('ledger-sync');
  const args = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
  const browser = await chromium.launch({ executablePath: executablePath ?? 'chromium', args });
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 700 } });
    const complaints = [];
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && complaints.push(message.text()));
    await page.goto(link);
    await page.getByText(HOSTILE).waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    expect(await statusOf('ledger-sync')).toBe('open');
    await page.getByRole('button', { name: 'Snooze' }).click();
    await page.getByRole('heading', { name: 'Snoozed' }).waitFor();
    await page.getByRole('button', { name: 'Acknowledge' }).click();
    await page.getByRole('heading', { name: 'Acknowledged' }).waitFor();
    expect([page.url(), await statusOf('ledger-sync'), complaints]).toEqual([link, 'acknowledged', []]);
  } finally {
    await browser.close();
  }
});

it('keeps a link out of the log, and takes none that was changed', async () => {
  const link = await escalate('guarded');
  const signature = link.split('.').at(-1);
  expect(JSON.stringify(await up.client.log()) + up.output()).not.toContain(signature);
  for (const changed of [
    link.slice(0, -1),
    link.replace('.state.1.', '.state.1.9'),
    link.replace('guarded', 'other'),
  ]) {
    expect((await answer(changed, 'acknowledge')).status).toBe(404);
  }
  expect((await answer(link, 'resolve')).status).toBe(400);
  expect((await fetch(`${link}?answer=acknowledge`)).status).toBe(200);
  expect(await statusOf('guarded')).toBe('open');
});

it('groups incidents that open together for a chat, with one link for all of a group', async () => {
  await up.client.save(...CROWD.map((runner) => ({ runner, builtin: 'noop', alerts: { page: 'chat' } })));
  await Promise.all(CROWD.map((runner) => up.api('POST', `/api/v1/runners/${runner}/kill`)));
  const count = (message) => Number(/(\d+) incidents together/.exec(message)?.[1] ?? 1);
  await eventually(() => expect(chat.reduce((sum, message) => sum + count(message), 0)).toBe(CROWD.length));
  const group = chat.find((message) => count(message) > 1);
  const reply = await answer(/http:[\w/:.]+\/ack\/[\w.]+/.exec(group)[0], 'acknowledge');
  expect(await reply.text()).toContain(`Acknowledged: ${count(group)} incidents`);
});

it('mails a page for a name that is not defined to the owner', async () => {
  const { warnings } = await up.client.save({ runner: 'misrouted', builtin: 'noop', alerts: { page: 'nobody' } });
  expect(warnings.join()).toContain('Its notices go to owner_email.');
  await up.api('POST', '/api/v1/runners/misrouted/kill');
  const page = { to: 'ops@example.org', text: expect.stringMatching(/^AGENT misrouted\n[^]*\nACK {3}http/) };
  await eventually(() => expect(smtp.messages).toContainEqual(expect.objectContaining(page)));
});

it("keeps PagerDuty's alert in step with the incident", async () => {
  const hears = (...actions) =>
    eventually(() => expect(duty.messages.map(({ body }) => body.event_action)).toEqual(actions));
  await up.client.save({ runner: 'mirrored', builtin: 'noop', alerts: { page: 'duty' } });
  await up.api('POST', '/api/v1/runners/mirrored/kill');
  await hears('trigger');
  await up.api('POST', '/api/v1/incidents/mirrored.kill_switch.1/ack');
  await hears('trigger', 'acknowledge');
  await up.api('POST', '/api/v1/runners/mirrored/revive');
  await hears('trigger', 'acknowledge', 'resolve');
  expect(new Set(duty.messages.map(({ body }) => body.dedup_key)).size).toBe(1);
});
