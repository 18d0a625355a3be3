import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { LIMITS } from '#libs/contracts';
import { eventually, startCluster } from '#libs/testing';

const PER_MINUTE = 350;
const SESSION = '/api/v1/session';
let cluster;
let gateway;

beforeAll(async () => {
  cluster = await startCluster();
  const env = { MIDWATCH_REQUESTS_PER_MINUTE: String(PER_MINUTE), MIDWATCH_TRUSTED_PROXIES: '127.0.0.1' };
  gateway = await cluster.serve(['gateway'], { env });
});
afterAll(() => cluster?.stop());

const newToken = async () => (await gateway.client.createToken({ role: 'trigger' })).token;
/** The addresses are only written in a header, as a proxy would. */
const via = (address, token = '') => ({
  authorization: `Bearer ${token}`,
  'x-forwarded-for': address,
  'midwatch-session': '1',
});
const whoAmI = (address, token) => gateway.api('GET', SESSION, undefined, via(address, token));
const logIn = (address, secret) => gateway.api('POST', SESSION, { secret }, via(address));

/** The counts may start again in the middle, once. */
async function exhaust(limit, send, words) {
  for (let sent = 0; sent <= 2 * limit; sent++) {
    const { status, headers, body } = await send(sent);
    if (status !== 429) continue;
    expect(body.detail).toContain(words);
    expect(body.detail).toContain(`in ${headers.get('retry-after')} s`);
    return sent;
  }
  throw new Error('Nothing was refused.');
}

it('refuses a token past its rate, from any address, and no other token', async () => {
  const [greedy, other] = [await newToken(), await newToken()];
  const sent = await exhaust(PER_MINUTE + 5, (n) => whoAmI(`192.0.2.${n % 2}`, greedy), `${PER_MINUTE} requests`);
  expect(sent).toBeGreaterThanOrEqual(PER_MINUTE);
  expect((await whoAmI('192.0.2.1', other)).status).toBe(200);
});

it('refuses a stranger on one route, and not on another', async () => {
  const get = (path, address = '192.0.2.2') => gateway.api('GET', path, undefined, via(address));
  await exhaust(PER_MINUTE, (n) => get(`/ack/${n}`), `${PER_MINUTE} requests`);
  expect((await get('/status/nothing')).status).toBe(404);
  expect((await get('/ack/x', '192.0.2.3')).status).toBe(404);
});

it.each([
  ['tokens', whoAmI, () => '192.0.2.4'],
  ['logins, all over an IPv6 network', logIn, () => `2001:db8::${randomUUID().slice(0, 4)}`],
])('refuses even a right guess after too many wrong %s, but not what worked before', async (_, attempt, address) => {
  const [proven, fresh] = [await newToken(), await newToken()];
  expect((await attempt(address(), proven)).status).toBeLessThan(300);
  await eventually(
    async () => {
      const untried = await newToken();
      const limit = LIMITS.failedLoginsPerMinute;
      await exhaust(limit, () => attempt(address(), randomUUID()), `${limit} times a minute`);
      expect((await attempt(address(), untried)).status).toBe(429);
    },
    { timeoutMs: 5000 },
  );
  expect((await attempt(address(), proven)).status).toBeLessThan(300);
  expect((await attempt('192.0.2.5', fresh)).status).toBeLessThan(300);
});

it('refuses a revoked token that keeps coming, and not its neighbour', async () => {
  const { token, token_id } = await gateway.client.createToken({ role: 'read' });
  expect((await whoAmI('192.0.2.6', token)).status).toBe(200);
  await gateway.api('DELETE', `/api/v1/tokens/${token_id}`);
  await exhaust(LIMITS.failedLoginsPerMinute, () => whoAmI('192.0.2.6', token), 'wrong token');
  expect((await whoAmI('192.0.2.6', await newToken())).status).toBe(200);
});

it('believes X-Forwarded-For only from a trusted proxy, and never limits /health', async () => {
  const direct = await cluster.serve(['gateway'], { env: { MIDWATCH_REQUESTS_PER_MINUTE: '50' } });
  await exhaust(50, (n) => direct.api('GET', '/ack/x', undefined, via(`192.0.2.${n}`)), '50 requests');
  for (let sent = 0; sent <= 50; sent++) expect((await direct.api('GET', '/health')).status).toBe(200);
});

it.each([
  ['/api/v1/apply', 401, 'token'],
  ['/api/v1/nothing', 404, 'nothing'],
  [SESSION, 413, `${LIMITS.openRequestBytes} bytes`],
])("reads none of a stranger's large body to %s", async (path, status, words) => {
  const sending = request(gateway.url + path, { method: 'POST', headers: { 'content-length': LIMITS.requestBytes } });
  sending.flushHeaders();
  const [reply] = await once(sending, 'response');
  expect(await json(reply)).toMatchObject({ status, detail: expect.stringContaining(words) });
  sending.destroy();
});

it("keeps a client's further requests waiting, refuses past that, and forgets those that hang up", async () => {
  const token = await newToken();
  await whoAmI('127.0.0.1', token);
  const head = `POST /api/v1/events HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${token}\r\ncontent-length: 99999\r\n\r\n`;
  const heaviest = LIMITS.requestsAtOnce / 2;
  const sockets = Array.from({ length: (LIMITS.requestsAtOnce + LIMITS.requestsWaiting) / heaviest + 1 }, () => {
    const socket = connect(Number(new URL(gateway.url).port), '127.0.0.1').setEncoding('utf8');
    socket.write(head);
    return socket;
  });
  const [refusal] = await Promise.race(sockets.map((socket) => once(socket, 'data')));
  expect(refusal).toMatch(/^HTTP\/1.1 429 .*retry-after: 1\r.*2048 waiting/s);
  expect((await gateway.api('GET', SESSION)).status).toBe(200);
  for (const socket of sockets) socket.destroy();
  await eventually(async () => expect((await whoAmI('127.0.0.1', token)).status).toBe(200));
});

it('lets a client follow more feeds than it has turns', async () => {
  const leaving = new AbortController();
  const options = { headers: via('127.0.0.1', await newToken()), signal: leaving.signal };
  const follow = async () => (await fetch(`${gateway.url}/api/v1/events/stream`, options)).status;
  expect(new Set(await Promise.all(Array.from({ length: LIMITS.requestsAtOnce + 1 }, follow)))).toEqual(new Set([200]));
  leaving.abort();
});
