import { CHANNEL_TYPES } from '#libs/contracts';
import { HTTP_SERVICES, SERVICE_SECRET, startService, startSmtp } from '#libs/testing';
import { ACK, LOG, deliver as deliverTo, page } from '../test/harness';

const MARKUP = '"é😀" <b>*a*</b> _b_ ```c```` [d](http://e) <!channel> <@1> @everyone /start &amp; ${URL} \\n';
let service;

afterEach(() => service?.stop());

async function deliver(body?, timeoutMs?) {
  const delivery = await deliverTo(service, body, timeoutMs);
  expect(service.refused ?? []).toEqual([]);
  expect(delivery.detail).not.toMatch(new RegExp(`${SERVICE_SECRET}|127.0.0.1`));
  return delivery;
}

it('has a stand-in for every type of channel, so that each is held to all of this', () => {
  expect(CHANNEL_TYPES.filter((type) => !HTTP_SERVICES.includes(type))).toEqual(['email']);
});

describe.each([...HTTP_SERVICES, 'smtp'])('%s', (name) => {
  beforeEach(async () => (service = await (name === 'smtp' ? startSmtp() : startService(name))));

  it('shows markup and mentions as text', async () => {
    expect(await deliver(page(MARKUP))).toMatchObject({ outcome: 'accepted' });
    expect(service.messages.map(({ text }) => text)).toEqual([page(MARKUP).text]);
  });

  it.each(['page', 'log', 'resolved', 'digest', 'acknowledged'])('takes a %s with no incident', async (kind) => {
    expect(await deliver({ kind, text: 'Hello', incident: null })).toMatchObject({ outcome: 'accepted' });
  });

  it.each([
    ['letters', 'x'],
    ['characters that need escaping', '<&`"\\'],
    ['emoji', '😀'],
    ['line breaks', '\r\n'],
    ['lines like its own', '\nAGENT a\nCLASS b\nLOG   http://c\nACK   http://d\n'],
  ])('keeps what a page needs beside 1 MB of %s', async (_, unit) => {
    const body = page(`start${unit.repeat(1_000_000 / unit.length)}`);
    expect(await deliver(body)).toMatchObject({ outcome: 'accepted' });
    const needed = ['AGENT ledger-sync', 'CLASS state', `LOG   ${LOG}`, `ACK   ${ACK}`];
    const [{ text }] = service.messages;
    expect(needed.filter((line) => !`\n${text}\n`.includes(`\n${line}\n`))).toEqual([]);
    expect(text).toContain('SYMPT start');
  });

  it('lets no text become a header, a recipient or a command', async () => {
    await deliver(page('a\r\nBcc: b@example.org\r\n\r\n.\r\nQUIT\r\n\0\ud800 =?utf-8?q?=0D=0A?='));
    const [{ subject = '', to = 'ops@example.org', headers, text }] = service.messages;
    expect(subject).not.toMatch(/[\r\n\0]/);
    expect(to).toBe('ops@example.org');
    expect(JSON.stringify(headers)).not.toMatch(/"bcc"/i);
    expect(text).toContain(ACK);
  });

  it('may try again after a refused connection', async () => {
    await service.stop();
    expect(await deliver()).toMatchObject({ outcome: 'rejected', permanent: false });
  });

  it('is uncertain when the server hangs', async () => {
    const clock = new AbortController();
    const timeout = jest.spyOn(AbortSignal, 'timeout').mockReturnValue(clock.signal);
    service.answer = () => new Promise(() => clock.abort());
    const delivery = await deliver(page(), 1234);
    expect(timeout).toHaveBeenCalledWith(1234);
    timeout.mockRestore();
    expect(delivery).toMatchObject({ outcome: 'uncertain', detail: 'no answer in 1234 ms' });
  });
});

describe.each(HTTP_SERVICES)('%s, over HTTP', (name) => {
  beforeEach(async () => (service = await startService(name)));

  /** The reply quotes the secret, as real services' errors do. */
  function reply(status, headers) {
    const message = `bad ${SERVICE_SECRET}`;
    const body = JSON.stringify({ message, name: message, description: message, errors: [{ message }] });
    service.answer = (response) => response.writeHead(status, headers).end(body);
  }

  it.each([
    [301, 'rejected', true],
    [307, 'rejected', true],
    [401, 'rejected', true],
    [408, 'rejected', false],
    [410, 'rejected', true],
    [429, 'rejected', false],
    [503, 'rejected', false],
    [504, 'uncertain', false],
  ])('takes %i as %s, after one request', async (status, outcome, permanent) => {
    reply(status, { location: `${service.origin}/moved` });
    expect(await deliver()).toMatchObject({ outcome, permanent });
    expect(service.messages).toHaveLength(1);
  });

  it.each([
    ['120', 120_000],
    ['0', 0],
    ['soon', 0],
    ['Wed, 21 Oct 2015 07:28:00 GMT', 0],
  ])('reads Retry-After: %s', async (value, retry_after_ms) => {
    reply(429, { 'retry-after': value });
    expect(await deliver()).toMatchObject({ retry_after_ms });
  });

  it('reads a date in Retry-After', async () => {
    reply(429, { 'retry-after': new Date(Date.now() + 86_400_000).toUTCString() });
    expect((await deliver()).retry_after_ms / 86_400_000).toBeCloseTo(1);
  });

  it.each([
    ['drops the connection', (response) => response.destroy()],
    ['does not speak HTTP', (response) => response.socket.end('hello\r\n')],
    ['switches protocols', (response) => response.writeHead(101, { connection: 'upgrade', upgrade: 'x' }).end()],
  ])('is uncertain when the server %s', async (_, how) => {
    service.answer = how;
    expect(await deliver()).toMatchObject({ outcome: 'uncertain' });
  });

  it.each([
    ['is cut short', (response) => response.writeHead(503).write('{', () => response.destroy())],
    ['never ends', (response) => response.writeHead(503).write('x'.repeat(100_000))],
    ['is null', (response) => response.writeHead(503).end('null')],
  ])('goes by the status when the reply %s', async (_, how) => {
    service.answer = how;
    expect(await deliver()).toMatchObject({ outcome: 'rejected', permanent: false, detail: 'HTTP 503' });
  });

  function pointAt(address) {
    service.channel[service.channel.url ? 'url' : 'endpoint'] = '${URL}';
    service.env.URL = address;
  }

  it('may try again after a failed TLS handshake', async () => {
    pointAt(service.origin.replace('http:', 'https:'));
    expect(await deliver()).toMatchObject({ outcome: 'rejected', permanent: false });
  });

  it.each([
    ['is not set', () => undefined, 'midwatch secrets set URL'],
    ['is no URL', () => SERVICE_SECRET, 'not an http or https URL'],
    ['has a stray % in its password', () => service.origin.replace('//', `//me:${SERVICE_SECRET}%zz@`), '%25'],
  ])('gives up, naming the cause, when its address %s', async (_, address, cause) => {
    pointAt(address());
    expect(await deliver()).toEqual({ outcome: 'rejected', permanent: true, detail: expect.stringContaining(cause) });
    expect(service.messages).toEqual([]);
  });
});
