import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { send } from '.';

const TOKEN = 'T0PSECRET';
const PATIENT_MS = 60_000;

/** A channel joins with a row: its settings for a server's URL, and where its request carries the notice's text. */
const CHANNELS = [
  {
    type: 'webhook',
    settings: (url) => ({ url, secret: `whsec_${Buffer.alloc(32, 7).toString('base64')}` }),
    textOf: (body) => JSON.parse(body).text,
  },
];

const notice = { id: 'ntc_1', body: { kind: 'page', text: 'SYMPT "é😀" <b>@all</b> ${URL} \\n', incident: null } };
let server, url, answer, bodies;

beforeEach(async () => {
  bodies = [];
  answer = (response) => response.end();
  server = createServer(async (request, response) => {
    bodies.push(await text(request));
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}/hook/${TOKEN}`;
});

const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
afterEach(stop);

/** The reply quotes the secret, as real services' errors do. */
const reply = (status, headers) => (answer = (response) => response.writeHead(status, headers).end(`bad ${url}`));

describe.each(CHANNELS)('$type', ({ type, settings, textOf }) => {
  async function deliver(timeoutMs = PATIENT_MS, secrets = { URL: url }) {
    const delivery = await send({ type, ...settings('${URL}') }, (name) => secrets[name], notice, timeoutMs);
    expect(delivery.detail).not.toMatch(new RegExp(`${TOKEN}|127.0.0.1`));
    return { permanent: false, ...delivery };
  }

  it('delivers the text as it is', async () => {
    expect(await deliver()).toMatchObject({ outcome: 'accepted' });
    expect(bodies.map(textOf)).toEqual([notice.body.text]);
  });

  it.each([
    [204, 'accepted', false],
    [301, 'rejected', true],
    [307, 'rejected', true],
    [401, 'rejected', true],
    [408, 'rejected', false],
    [410, 'rejected', true],
    [429, 'rejected', false],
    [503, 'rejected', false],
    [504, 'uncertain', false],
  ])('takes %i as %s, after one request', async (status, outcome, permanent) => {
    reply(status, { location: `${url}/moved` });
    expect(await deliver()).toMatchObject({ outcome, permanent });
    expect(bodies).toHaveLength(1);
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

  it('may try again after a refused connection', async () => {
    await stop();
    expect(await deliver()).toEqual({ outcome: 'rejected', permanent: false, detail: 'ECONNREFUSED' });
  });

  it('may try again after a failed TLS handshake', async () => {
    const URL = url.replace('http:', 'https:');
    expect(await deliver(PATIENT_MS, { URL })).toMatchObject({ outcome: 'rejected', permanent: false });
  });

  it.each([
    ['drops the connection', (response) => response.destroy()],
    ['does not speak HTTP', (response) => response.socket.end('hello\r\n')],
    ['switches protocols', (response) => response.writeHead(101, { connection: 'upgrade', upgrade: 'x' }).end()],
  ])('is uncertain when the server %s', async (_, how) => {
    answer = how;
    expect(await deliver()).toMatchObject({ outcome: 'uncertain' });
  });

  it('is uncertain when the server hangs', async () => {
    const clock = new AbortController();
    const timeout = jest.spyOn(AbortSignal, 'timeout').mockReturnValue(clock.signal);
    answer = () => clock.abort();
    const delivery = await deliver(1234);
    expect(timeout).toHaveBeenCalledWith(1234);
    timeout.mockRestore();
    expect(delivery).toMatchObject({ outcome: 'uncertain', detail: 'no answer in 1234 ms' });
  });

  it.each([
    ['is not set', () => undefined, 'midwatch secrets set URL'],
    ['is no URL', () => TOKEN, 'not an http or https URL'],
    ['has a stray % in its password', () => url.replace('//', `//me:${TOKEN}%zz@`), '%25'],
  ])('gives up, naming the cause, when its address %s', async (_, address, cause) => {
    const delivery = await deliver(PATIENT_MS, { URL: address() });
    expect(delivery).toEqual({ outcome: 'rejected', permanent: true, detail: expect.stringContaining(cause) });
    expect(bodies).toEqual([]);
  });
});
