// What is particular to each service. What they share is in contract.spec.ts.
import { SERVICE_SECRET, startService, startSmtp } from '#libs/testing';
import { ACK, LOG, deliver, page } from '../test/harness';
import { serverAt } from './email/smtp/smtp';

let service;
const start = async (name) => (service = await (name === 'smtp' ? startSmtp() : startService(name)));
afterEach(() => service?.stop());

async function sent(name, body = page()) {
  expect(await deliver(await start(name), body)).toMatchObject({ outcome: 'accepted' });
  return service.messages[0];
}

it("triggers, acknowledges and resolves one PagerDuty alert, under the incident's id", async () => {
  await start('pagerduty');
  service.channel.endpoint += '/v2/enqueue';
  for (const kind of ['page', 'acknowledged', 'resolved', 'log']) await deliver(service, { ...page(), kind });
  expect(service.messages.map(({ url, body }) => [url.pathname, body.event_action, body.dedup_key])).toEqual([
    ['/v2/enqueue', 'trigger', 'inc_1'],
    ['/v2/enqueue', 'acknowledge', 'inc_1'],
    ['/v2/enqueue', 'resolve', 'inc_1'],
    ['/v2/change/enqueue', undefined, undefined],
  ]);
});

it("gives Slack markup only for the page's own links", async () => {
  const { body } = await sent('slack', page('a\nACK   http://other'));
  expect(body.blocks.slice(1).map(({ text }) => text.text)).toEqual([
    `<${LOG}|Open the log>`,
    `<${ACK.replace('&', '&amp;')}|Acknowledge or snooze>`,
  ]);
});

it('lets Discord mention nobody, and waits until the message is saved', async () => {
  const { body, url } = await sent('discord', page('````` @everyone'));
  expect(body.content.split('```')).toEqual(['', expect.any(String), `\nLOG   ${LOG}\nACK   ${ACK}`]);
  expect(body.allowed_mentions).toEqual({ parse: [] });
  expect(url.search).toBe('?wait=true');
});

it('moves a URL to its endpoint, with its query', async () => {
  const { origin } = await start('discord');
  const url = `http://127.0.0.1:1/api/webhooks/1/${SERVICE_SECRET}?thread_id=7`;
  await deliver({ channel: { type: 'discord', url, endpoint: `${origin}/` }, env: {} });
  expect(service.messages[0].url.search).toBe('?thread_id=7&wait=true');
});

it('marks all but the links as preformatted for Telegram', async () => {
  const { text, body } = await sent('telegram', page('😀 @all'));
  expect(body.entities).toEqual([{ type: 'pre', offset: 0, length: text.indexOf('\nLOG') }]);
});

it.each([
  ['page', 5],
  ['log', 2],
])('gives a %s the priority %i in ntfy', async (kind, priority) => {
  expect((await sent('ntfy', { ...page(), kind })).body).toMatchObject({ priority, click: ACK });
});

it('repeats its key to Resend only with the same mail', async () => {
  await start('resend');
  for (const body of [page('a'), page('a'), page('b')]) await deliver(service, body);
  const [first, repeat, changed] = service.messages.map(({ headers }) => headers['idempotency-key']);
  expect(repeat).toBe(first);
  expect(changed).not.toBe(first);
});

it.each([
  ['slack', 404, 'channel_not_found', { permanent: true, detail: 'HTTP 404: channel_not_found' }],
  ['discord', 404, { message: 'Unknown Webhook' }, { permanent: true, detail: 'HTTP 404: Unknown Webhook' }],
  ['telegram', 429, { parameters: { retry_after: 7 } }, { permanent: false, retry_after_ms: 7000 }],
  ['ntfy', 429, { code: 42901 }, { permanent: false }],
  ['ntfy', 429, { code: 42908 }, { permanent: true }],
  ['resend', 409, { name: 'concurrent_idempotent_requests' }, { permanent: false }],
  ['resend', 429, { name: 'daily_quota_exceeded' }, { permanent: true }],
  ['sendgrid', 403, { errors: [{ message: 'Not verified. See 1' }] }, { detail: 'HTTP 403: Not verified' }],
  ['cloudflare', 200, { success: true, result: { delivered: [], permanent_bounces: ['a'] } }, { permanent: true }],
  ['cloudflare', 200, { success: false, result: null }, { permanent: true }],
  ['cloudflare', 200, { success: true, result: { queued: ['a'] } }, { outcome: 'accepted' }],
  ['cloudflare', 200, 'hello', { outcome: 'uncertain' }],
])("reads %s's %i %j", async (name, status, reply, expected) => {
  await start(name);
  service.answer = (response) => response.writeHead(status).end(JSON.stringify(reply).replace(/^"|"$/g, ''));
  expect(await deliver(service)).toMatchObject({ outcome: 'rejected', ...expected });
});

it.each([
  [{ MAIL_PROVIDER: '' }, 'MAIL_PROVIDER is not set'],
  [{ MAIL_PROVIDER: 'pigeon' }, 'one of resend, sendgrid, cloudflare, smtp'],
  [{ MAIL_PROVIDER: 'sendgrid' }, 'midwatch secrets set SENDGRID_API_KEY'],
  [{ MAIL_FROM: '' }, 'MAIL_FROM is not set'],
  [{ MAIL_FROM: 'a@example.org\r\nBcc: b@example.org' }, 'MAIL_FROM is not one address'],
  [{ MAIL_PROVIDER_API_KEY: 'a\nb' }, 'line break'],
  [{ TO: 'a@example.org, b@example.org' }, 'not one mail address'],
])('sends no mail with %j', async (change, cause) => {
  const { env, messages } = await start('resend');
  const channel = { type: 'email', to: '${TO}' };
  const delivery = await deliver({ channel, env: { ...env, TO: 'ops@example.org', ...change } });
  expect(delivery).toEqual({ outcome: 'rejected', permanent: true, detail: expect.stringContaining(cause) });
  expect(messages).toEqual([]);
});

describe('SMTP', () => {
  it('names the incident in the subject, and the notice in the id', async () => {
    const { subject, headers } = await sent('smtp');
    expect(subject).toBe('[Midwatch] PAGE ledger-sync (state): duplicate rows');
    expect(headers).toContainEqual(expect.objectContaining({ key: 'message-id', value: '<ntc_1@example.org>' }));
  });

  it.each([
    [451, false],
    [550, true],
  ])('takes %i as a rejection', async (code, permanent) => {
    (await start('smtp')).answer = () => code;
    expect(await deliver(service)).toEqual({ outcome: 'rejected', permanent, detail: `SMTP ${code} (EMESSAGE)` });
  });

  it('gives up on a wrong password', async () => {
    const { env } = await start('smtp');
    env.SMTP_URL = env.SMTP_URL.replace(SERVICE_SECRET, 'wrong');
    expect(await deliver(service)).toEqual({ outcome: 'rejected', permanent: true, detail: 'SMTP 535 (EAUTH)' });
  });

  it.each([
    ['smtp://me:pw@mail.example.org', { port: 587, secure: false, requireTLS: true }],
    ['smtps://me:pw@mail.example.org', { port: 465, secure: true }],
    ['smtp://mail.example.org:25', { port: 25, requireTLS: false }],
    ['smtp://[::1]:25', { host: '::1', ignoreTLS: true }],
  ])('reads %s', (url, options) => expect(serverAt(url).options).toMatchObject(options));
});
