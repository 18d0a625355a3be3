import fc from 'fast-check';
import { derivedId, mapStrings } from '#libs/contracts';
import { definitionOf } from '#libs/testing';
import { expand, namesASecret, SecretMover, secretsOfAll } from '.';

let mover;
const moved = () => [...mover.moved.values()];
const restore = (text) => expand(text, (name) => mover.moved.get(name));

beforeEach(() => {
  mover = new SecretMover((value) => derivedId('MOVED', value));
});

it.each([
  ['postgres://app:hunter2@db/ledger', ['hunter2']],
  ['redis://:hunter2@cache:6379', ['hunter2']],
  ['postgres://app:123456@db', ['123456']],
  ['postgres://app:p@s:s@db/x', ['p@s:s']],
  ['postgres://app:p?s#s@db', ['p?s#s']],
  ['postgres://app:12#p@s#s@db', ['12#p@s#s']],
  ['postgres://app:ab/cd+e==@db/x', ['ab/cd+e==']],
  ['postgres://app:%40é$&@[::1]:5432', ['%40é$&']],
  ['postgres://app:$ecret@db', ['$ecret']],
  ['smtp://ada@example.org:hunter2@mail:587', ['hunter2']],
  ['https://app:hunter2@host?to=a@b', ['hunter2']],
  ['https://app:hunter2@host/@ada', ['hunter2']],
  ['nats://a:one@h1,nats://b:two@h2', ['one', 'two']],
  ['http://host:80,http://b:two@h2', ['two']],
  [`postgres://app:${'x'.repeat(2000)}@db`, ['x'.repeat(2000)]],
])('moves the password of URL %#', (url, passwords) => {
  const text = mover.fromUrls(url);
  expect(moved()).toEqual(passwords);
  expect(restore(text)).toBe(url);
});

it.each([
  'http://host:8080?to=a@b',
  'http://host:8080#to=a@b',
  'http://[::1]:8080?to=a@b',
  'http://host?at=12:30&to=a@b',
  'http://host:8080/@ada',
  'http://host:8080 ada@example.org',
  '["http://host:80","ada@example.org"]',
  'ssh://git@host:22/repo@v1',
  'postgres://app@db',
  'postgres://app:@db',
  'postgres://app:${PASSWORD}@db',
])('leaves %s alone', (text) => {
  expect(mover.fromUrls(text)).toBe(text);
});

it.each(['$PASSWORD', '"$PASSWORD"', `'"$PASSWORD"'`, '$(pass)'])('leaves %s to the shell', (password) => {
  const script = `psql postgres://app:${password}@db`;
  const definition = definitionOf('sync', { entrypoint: script, first: script });
  expect(mover.fromRunner(definition)).toEqual(definition);
});

it('takes every literal out of a runner, once', () => {
  const env = { API_TOKEN: 'one', DB: 'pg://a:$two@db', MODE: 'nightly', OTHER_KEY: '${KEY}', EMPTY_SECRET: '' };
  const keys = { env, entrypoint: "psql 'pg://a:three@db'", first: 'psql pg://a:four@db' };
  const definition = mover.fromRunner(definitionOf('sync', keys));
  expect(moved()).toEqual(['one', '$two', 'three', 'four']);
  expect(JSON.stringify(definition)).not.toMatch(/"one|two|three|four/);
  expect(JSON.parse(restore(JSON.stringify(definition)))).toEqual(definitionOf('sync', keys));
  expect(mover.fromRunner(definition)).toEqual(definition);
});

it("takes out a channel's whole URL and secret", () => {
  const channels = {
    a: { type: 'webhook', url: 'https://host/T0KEN', secret: 'whsec_AAAA' },
    b: { type: 'webhook', url: 'https://me:hunter2@host/${PATH}', secret: '${SECRET}' },
  };
  const settings = mover.fromSettings({ channels });
  expect(moved()).toEqual(['https://host/T0KEN', 'whsec_AAAA', 'hunter2']);
  expect(JSON.stringify(settings)).not.toMatch(/T0KEN|AAAA|hunter2/);
});

it('loses nothing of any text, and changes nothing the second time', () => {
  const unit = fc.constantFrom('://', 'a://u:', ':', '@', '@h', '/', '?', '#', 'a=', '80', ' ', '$', '$&', '"', 'pw');
  const property = fc.property(fc.string({ unit, maxLength: 20, size: 'max' }), (text) => {
    const once = mover.fromUrls(text);
    expect(restore(once)).toBe(text);
    expect(mover.fromUrls(once)).toBe(once);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

// A search that is not linear would take hours over these.
it.each(['://a:', '://', ':', 'a', '@', '1', '?a', '@?'])('gets through megabytes of %s', (unit) => {
  const text = `://a:${unit.repeat(4_000_000 / unit.length)}`;
  expect(restore(mover.fromUrls(text)) === text).toBe(true);
});

it('knows a secret by its name', () => {
  const secret = [
    'API_TOKEN',
    'PGPASSWORD',
    'aws_secret_access_key',
    'clientSecret',
    'SECRET_KEY_BASE',
    'MYSQL_PWD',
    'AUTHORIZATION',
    'SLACK_WEBHOOK_URL',
    'API_KEY',
  ];
  const plain = ['MONKEY', 'TOKEN_URL', 'BYPASS', 'SORT_KEY', 'MAX_TOKENS', 'PASSWORD_FILE', 'PWD'];
  expect([...secret, ...plain].filter((name) => namesASecret(name, 'date'))).toEqual(secret);
  expect(namesASecret('STRIPE_KEY', 'a-value-that-is-no-word')).toBe(true);
});

it('masks a short moved value for no other runner', () => {
  const store = new Map([
    ['PIN', '1234'],
    ['MIDWATCH_MOVED_A', 'test'],
    ['MIDWATCH_MOVED_B', 'a-value-that-is-no-word'],
  ]);
  expect(secretsOfAll(store).map(([name]) => name)).toEqual(['PIN', 'MIDWATCH_MOVED_B']);
});

it('moves the secrets of outputs, tools and built-ins, and nothing else of them', () => {
  const definition = definitionOf('agent', {
    outputs: [
      { target: 'webhook', url: 'https://example.org/s1', secret: 's2' },
      { target: 'fibery_task', url: 'https://acme.fibery.io', token: 's3', type: 'Space/Task' },
    ],
    tools: {
      http: [{ host: 'example.org', headers: { Accept: 'text/html', Authorization: 'Bearer s4', 'X-Api-Key': 's5' } }],
      sql: { database: 'postgres://app:s6@db/site', tables: ['tokens'] },
      mcp: {
        near: { command: ['serve', '--api-key=s7', '--token', 's8', '--port', '80'], env: { API_TOKEN: 's9', A: 'b' } },
        far: { url: 'https://example.org/mcp?page=2&api_key=s10', headers: { Cookie: '${SESSION}' } },
      },
    },
    with: { key: ['id'], json: { login: { password: 's11' } }, body: 'user=ada&client_secret=s12' },
  });
  const saved = JSON.stringify(mover.fromRunner(definition));
  expect(moved().sort()).toEqual(
    Array.from({ length: 12 }, (_, n) => (n ? `s${n + 1}` : 'https://example.org/s1')).sort(),
  );
  expect(JSON.parse(restore(saved))).toEqual(definition);
  expect(JSON.stringify(mover.fromRunner(JSON.parse(saved)))).toBe(saved);
});

it('moves the secrets in JSON that is written as text, and keeps every other byte', () => {
  const body = `{ "user": "password", "n": \${COUNT}, "auth": {"api-key" : "s\\"1"},\n "next": "https://h/?token=s2" }\n`;
  const definition = definitionOf('call', {
    with: { body },
    env: { CONFIG: '[{"clientSecret":"s3","id":12345678901234567890}]' },
    tools: { mcp: { near: { command: ['serve', '--config', '{"token":"s4"}'], env: { A: '{"password":"s5"}' } } } },
  });
  const saved = mover.fromRunner(definition);
  expect(moved().sort()).toEqual(['s2', 's3', 's4', 's5', 's\\"1']);
  expect(mapStrings(saved, restore)).toEqual(definition);
  expect(mover.fromRunner(saved)).toEqual(saved);
});

it.each(['"', '\\"', '"a":', ' '])('gets through a JSON body of %s', (unit) => {
  const body = `{"${unit.repeat(500_000 / unit.length)}`;
  expect(mover.fromRunner(definitionOf('call', { with: { body } })).with.body === body).toBe(true);
});
