// No test here opens a connection: the resolver and the connector are stand-ins.
import { Duplex } from 'node:stream';
import fc from 'fast-check';
import { objectionTo } from './addresses';
import { credentialsIn } from './credentials';
import { runCheck } from './run-check';

const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n';
const redirect = (to) => `HTTP/1.1 302 Found\r\nlocation: ${to}\r\ncontent-length: 0\r\n\r\n`;
const PUBLIC = '8.8.4.4';

/** Each lookup of a name takes its next answer, and each connection the next reply. Null refuses it. */
function pretend({ names = {}, replies = [OK], allowPrivate = false, env = {} }) {
  const seen = { lookups: [], connections: [], requests: [] };
  const network = {
    resolve: async (name) => (seen.lookups.push(name), names[name].shift()),
    connect(address, port) {
      seen.connections.push(`${address} ${port}`);
      const reply = replies.shift();
      const socket = new Duplex({
        read() {},
        write(chunk, _, done) {
          if (chunk.length > 0) seen.requests.push(String(chunk));
          done();
          if (chunk.length > 0) setImmediate(() => socket.push(reply));
        },
      });
      setImmediate(() => (reply === null ? socket.destroy(new Error('refused')) : socket.emit('connect')));
      return socket;
    },
    dnsClient: (server) => (seen.connections.push(server), { resolve: async () => [PUBLIC], cancel() {} }),
  };
  return { seen, run: (check) => runCheck(check, 60_000, { network, allowPrivate, credentials: credentialsIn(env) }) };
}

const reach = (address) => (objectionTo(address, true) ? 'never' : objectionTo(address, false) ? 'private' : 'public');

it.each([
  ['public', [PUBLIC, '172.32.0.1', '2606:4700::1111', '::ffff:8.8.4.4', '64:ff9b::808:404', '2002:808:404::1']],
  ['private', ['127.0.0.1', '10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', '0.0.0.0', '198.18.0.1']],
  ['private', ['::1', '::', 'fd12::1', 'fec0::1', '::ffff:7f00:1', '::10.0.0.1', '64:ff9b:1::808:404']],
  ['never', ['169.254.169.254', 'fe80::1', 'FE80::1%eth0.5', 'febf::1', '224.0.0.1', 'ff02::1', '255.255.255.255']],
  ['never', ['fd00:ec2::254', '100.100.100.200', '::ffff:169.254.0.1', '0:0:0:0:0:FFFF:A9FE:A9FE']],
])('counts these as %s: %j', (expected, addresses) => {
  expect(addresses.filter((address) => reach(address) !== expected)).toEqual([]);
});

it('guards an IPv4 address at least as well inside any IPv6 form', () => {
  const byte = fc.nat(255);
  const start = fc.constantFrom([169, 254], [127, 0], [10, 9], [192, 168], [172, 20]);
  const hex = (high, low) => ((high << 8) | low).toString(16);
  const property = fc.property(start, byte, byte, ([a, b], c, d) => {
    const both = `${hex(a, b)}:${hex(c, d)}`;
    const forms = [
      ...['::ffff:', '::ffff:0:', '::', '64:ff9b::', '64:ff9b:1::'].map((prefix) => prefix + both),
      ...['2606:4700::5efe:', '2606:4700::200:5efe:'].map((prefix) => prefix + both),
      `2002:${both}::1`,
      `64:ff9b:1:${hex(a, b)}:${hex(0, c)}:${hex(d, 0)}::`,
      `64:ff9b:1:0:${hex(0, a)}:${hex(b, c)}:${hex(d, 0)}:0`,
      `2001:0:${both}::f7f7:fbfb`,
      `2001:0:808:404::${hex(a ^ 255, b ^ 255)}:${hex(c ^ 255, d ^ 255)}`,
    ];
    expect(forms.filter((form) => !objectionTo(form, a === 169))).toEqual([]);
  });
  fc.assert(property, { seed: 5 });
});

it.each([
  { http: { url: 'http://0x7f.1/' } },
  { http: { url: 'http://2130706433/' } },
  { http: { url: 'https://[::ffff:10.0.0.1]/' } },
  { http: { url: 'http://inner.test/' } },
  { tcp: { host: 'inner.test', port: 22 } },
  { tls: { host: '[::1]', port: 443 } },
  { dns: { name: 'a.test', type: 'A', resolver: '10.0.0.2:5353' } },
  { dns: { name: 'a.test', type: 'A', resolver: '[fd00::2]:53' } },
])('makes no connection for %j without the opt-in', async (check) => {
  const { run, seen } = pretend({ names: { 'inner.test': [['10.0.0.1']] } });
  expect(await run(check)).toMatchObject({ passed: false, error: expect.stringMatching('MIDWATCH_ALLOW_PRIVATE=1') });
  expect(seen.connections).toEqual([]);
});

it.each(['169.254.169.254', '[::ffff:a9fe:a9fe]', 'inner.test'])('follows no redirect to %s', async (host) => {
  const names = { 'a.test': [[PUBLIC]], 'inner.test': [['fe80::1']] };
  const { run, seen } = pretend({ names, replies: [redirect(`http://${host}/`)], allowPrivate: true });
  expect((await run({ http: { url: 'http://a.test/' } })).error).toMatch('never probed');
  expect(seen.connections).toEqual([`${PUBLIC} 80`]);
});

it('connects to the answer that it checked, and checks a changed answer afresh', async () => {
  const names = { 'a.test': [[PUBLIC], ['8.8.8.8'], ['127.0.0.1']] };
  const { run, seen } = pretend({ names, replies: [OK, redirect('/again')] });
  expect((await run({ http: { url: 'http://a.test/' } })).passed).toBe(true);
  expect((await run({ http: { url: 'http://a.test/' } })).error).toMatch('refused 127.0.0.1');
  expect(seen).toMatchObject({ lookups: Array(3).fill('a.test'), connections: [`${PUBLIC} 80`, '8.8.8.8 80'] });
});

it("tries a name's allowed addresses in turn, and no others", async () => {
  const { run, seen } = pretend({ names: { 'a.test': [['10.0.0.1', PUBLIC, '8.8.8.8']] }, replies: [null, OK] });
  expect((await run({ http: { url: 'http://a.test:81/' } })).passed).toBe(true);
  expect(seen.connections).toEqual([`${PUBLIC} 81`, '8.8.8.8 81']);
});

describe('a credential', () => {
  const env = { MIDWATCH_CREDENTIAL_LEDGER_API: `http://${PUBLIC}:80/ X-Key: s3cret\r` };
  const check = { url: `http://${PUBLIC}/`, credential: 'ledger-api' };

  it('goes to its own origin only, and not back to it through another', async () => {
    const replies = [redirect('/b'), redirect(`http://${PUBLIC}:81/`), redirect(check.url), OK];
    const { run, seen } = pretend({ env, replies });
    expect((await run({ http: check })).passed).toBe(true);
    expect(seen.requests.map((request) => request.includes('x-key: s3cret\r\n'))).toEqual([true, true, false, false]);
  });

  it.each([
    [{ url: `https://${PUBLIC}/` }, `is bound to http://${PUBLIC}`],
    [{ url: `http://${PUBLIC}@8.8.8.8/` }, 'is not sent to http://8.8.8.8'],
    [{ headers: { Host: 'other.test' } }, 'Host header'],
    [{ credential: 'other' }, 'set MIDWATCH_CREDENTIAL_OTHER'],
  ])('is refused with %j', async (change, reason) => {
    const { run, seen } = pretend({ env });
    expect((await run({ http: { ...check, ...change } })).error).toContain(reason);
    expect(seen.connections).toEqual([]);
  });

  const echo = 'HTTP/1.1 200 OK\r\nx-echo: s3cret\r\ncontent-length: 14\r\n\r\n{"a":"s3cret"}';
  it.each([
    [echo, { contains: 'ok' }],
    [echo, { json: { a: 'ok' } }],
    [echo, { headers: { 'x-echo': 'ok' } }],
    [redirect('http://s3cret.test/'), {}],
    [redirect('ftp://s3cret.test/'), {}],
  ])('is in no error, though the target echoes it (%#)', async (reply, expectation) => {
    const { error } = await pretend({ env, replies: [reply] }).run({ http: { ...check, expect: expectation } });
    expect(error).toContain('withheld');
    expect(error).not.toContain('s3cret');
  });

  it('is not repeated when it is malformed', () => {
    const read = () => credentialsIn({ MIDWATCH_CREDENTIAL_A: 'https://a.test/path X-Key: s3cret' });
    expect(read).toThrow('Set MIDWATCH_CREDENTIAL_A to an origin');
    expect(read).not.toThrow('s3cret');
  });
});
