import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { eventually } from '#libs/testing';
import { certificate, listen } from '../test/targets';
import { SYSTEM_NETWORK } from './network';
import { runCheck } from './run-check';

const vantage = { network: SYSTEM_NETWORK, allowPrivate: true, credentials: new Map() };
const run = (check, timeoutMs = 60_000) => runCheck(check, timeoutMs, vantage);
const gzip = { 'content-encoding': 'gzip' };

function* endless() {
  for (;;) yield Buffer.alloc(65_536, 'x');
}

const PAGES = {
  '/': (response) => response.setHeader('x-build', 'v12').end('\uFEFF{"db":{"up":true},"queues":[{"depth":3}]}'),
  '/down': (response) => response.writeHead(503).end(),
  '/moved': (response) => response.writeHead(301, { location: '/echo' }).end(),
  '/kept': (response) => response.writeHead(307, { location: '/echo' }).end(),
  '/away': (response) => response.writeHead(302, { location: 'http://127.0.0.1:1/' }).end(),
  '/loop': (response) => response.writeHead(302, { location: '/loop' }).end(),
  '/echo': async (response, request) => response.end(`${request.method} ${request.headers.a} ${await text(request)}.`),
  '/gzip': (response) => response.writeHead(200, gzip).end(gzipSync('all wéll')),
  '/br': (response) => response.writeHead(200, { 'content-encoding': 'br' }).end(brotliCompressSync('all well')),
  '/bomb': (response) => response.writeHead(200, gzip).end(gzipSync(`${'x'.repeat(20_000_000)}ok`)),
  '/endless': (response) => Readable.from(endless()).pipe(response),
  '/cut': (response) => response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy()),
  '/as': (response) => response.end(`${'a'.repeat(60)}!`),
  '/slow': (response) => setTimeout(() => response.end(), 20),
};

describe('an HTTP check', () => {
  let target;
  beforeAll(async () => {
    target = await listen(createServer((request, response) => PAGES[request.url](response, request)));
  });
  afterAll(() => target.stop());
  const post = { method: 'post', headers: { A: 'b' }, body: 'é' };

  it.each([
    ['/', { expect: { contains: 'db', matches: '"depth":\\d', headers: { 'x-build': 'v1' }, max_latency: 60 } }],
    ['/', { expect: { json: { 'db.up': true, 'queues.0': { depth: 3 } } } }],
    ['/', { method: 'HEAD' }],
    ['/down', { expect: { status: [200, 503] } }],
    ['/away', { expect: { status: [302] } }],
    ['/moved', { ...post, expect: { contains: 'GET b .' } }],
    ['/kept', { ...post, redirects: 'same_origin', expect: { contains: 'POST b é.' } }],
    ['/gzip', { expect: { contains: 'wéll' } }],
    ['/br', { expect: { contains: 'well' } }],
    ['/endless', {}],
  ])('of %s passes with %j', async (path, check) => {
    expect(await run({ http: { url: target.origin + path, ...check } })).toMatchObject({ error: undefined });
  });

  it.each([
    ['/down', {}, 'expected status 2xx, saw 503'],
    ['/', { expect: { status: [201, 204] } }, 'expected status 201 or 204, saw 200'],
    ['/gzip', { expect: { contains: 'ok' } }, 'expected the body to contain "ok", saw "all wéll"'],
    ['/gzip', { expect: { matches: '^ok' } }, 'expected the body to match "^ok", saw "all wéll"'],
    ['/gzip', { expect: { json: { a: 1 } } }, 'expected the body to be JSON, saw "all wéll"'],
    ['/', { expect: { json: { 'db.up': 'true' } } }, 'expected db.up to be "true", saw true'],
    ['/', { expect: { json: { 'db.constructor': null } } }, 'to be null, saw nothing'],
    ['/', { expect: { headers: { 'x-build': 'v2' } } }, 'expected the header x-build to contain "v2", saw "v12"'],
    ['/', { expect: { cert_days: 1 } }, 'saw no certificate'],
    ['/slow', { expect: { max_latency: 0.001 } }, 'expected a response within 0.001s, saw '],
    ['/moved', { redirects: 'none' }, 'expected status 2xx, saw 301'],
    ['/away', { redirects: 'same_origin' }, 'saw "http://127.0.0.1:1"'],
    ['/loop', {}, 'expected at most 10 redirects'],
    ['/bomb', { expect: { contains: 'ok' } }, 'expected the first 1 MiB of the body to contain "ok"'],
    ['/endless', { expect: { contains: 'ok' } }, 'expected the first 1 MiB of the body to contain "ok"'],
    ['/cut', {}, 'could not read the body'],
    ['/as', { expect: { matches: '^(a+)+\\1$' } }, 'the pattern took over 250 ms'],
    ['/as', { expect: { matches: '(' } }, 'Invalid regular expression'],
  ])('of %s fails with %j', async (path, check, reason) => {
    const outcome = await run({ http: { url: target.origin + path, ...check } });
    expect(outcome).toMatchObject({ passed: false, error: expect.stringContaining(reason) });
  });

  it('records its timings, and leaves no connection open', async () => {
    const ms = expect.any(Number);
    const outcome = await run({ http: { url: `http://localhost:${target.port}/` } });
    expect(outcome).toEqual({
      passed: true,
      status: 200,
      duration_ms: ms,
      dns_ms: ms,
      connect_ms: ms,
      first_byte_ms: ms,
    });
    await eventually(() => expect(target.sockets.size).toBe(0));
  });
});

it.concurrent.each([
  ['its headers', 'http', 'HTTP/1.1 200 OK\r\nx-drip: '],
  ['its body', 'http', 'HTTP/1.1 200 OK\r\n\r\n'],
  ['its handshake', 'https', '\x16\x03\x03\x30\x00'],
])('a target that drips %s costs one timeout', async (_, scheme, start) => {
  const target = await listen(
    createTcpServer((socket) => {
      socket.resume().write(start);
      const drip = setInterval(() => socket.write('a'), 20);
      socket.on('close', () => clearInterval(drip));
    }),
  );
  const { error } = await run({ http: { url: `${scheme}://127.0.0.1:${target.port}/` } }, 300);
  expect(error).toMatch(/^timed out after 0.3s while /);
  await eventually(() => expect(target.sockets.size).toBe(0));
  target.stop();
});

it('a TCP check connects, sends and looks for its text', async () => {
  const target = await listen(
    createTcpServer((socket) => socket.once('data', () => socket.write('+PO', () => socket.end('NG\r\n')))),
  );
  const tcp = { host: '127.0.0.1', port: target.port };
  expect((await run({ tcp })).passed).toBe(true);
  expect((await run({ tcp: { ...tcp, send: 'PING', expect: { contains: 'PONG' } } })).passed).toBe(true);
  expect((await run({ tcp: { ...tcp, send: 'PING', expect: { contains: 'OK' } } })).error).toBe(
    'expected the reply to contain "OK", saw "+PONG\\r\\n"',
  );
  target.stop();
  expect((await run({ tcp })).error).toContain('connection refused');
});

it('a TLS check refuses a certificate that nobody vouches for', async () => {
  const target = await listen(createTlsServer(certificate(30)));
  expect((await run({ tls: { host: 'localhost', port: target.port } })).error).toMatch(/self.signed/);
  target.stop();
});

it('a DNS check compares the answers of its resolver, however they are spelt', async () => {
  const RECORDS = {
    1: '\xc0\x00\x02\x01',
    15: '\x00\x0a\x04mail\xc0\x0c',
    16: '\x02v=\x04spf1',
    28: `\x20\x01${'\0'.repeat(13)}\x01`,
  };
  const server = createSocket('udp4').on('message', (query, from) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const type = question.at(-3);
    const data = Buffer.from(RECORDS[type] ?? '', 'latin1');
    const header = [query[0], query[1], 0x81, data.length ? 0x80 : 0x83, 0, 1, 0, data.length ? 1 : 0, 0, 0, 0, 0];
    const answer = data.length ? [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 60, 0, data.length, ...data] : [];
    server.send(Buffer.from([...header, ...question, ...answer]), from.port, from.address);
  });
  await once(server.bind(0, '127.0.0.1').unref(), 'listening');
  const resolver = `127.0.0.1:${server.address().port}`;
  const ask = async (type, ...answers) =>
    (await run({ dns: { name: 'a.test', type, resolver, expect: { answers } } })).error;

  expect(await ask('A', '192.0.2.1')).toBeUndefined();
  expect(await ask('AAAA', '2001:0:0::0001')).toBeUndefined();
  expect(await ask('MX', 'Mail.a.test.', '10 mail.a.test')).toBeUndefined();
  expect(await ask('TXT', 'v=spf1')).toBeUndefined();
  expect(await ask('A', '192.0.2.2')).toBe('expected the A answer "192.0.2.2", saw ["192.0.2.1"]');
  expect(await ask('NS')).toBe('expected NS records for a.test, saw no such name (ENOTFOUND)');
  server.close();
});
