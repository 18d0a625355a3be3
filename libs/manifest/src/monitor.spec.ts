import fc from 'fast-check';
import { checkDocument, checkDocuments, windowWarnings } from '.';

const URL = 'https://ledger.example.org/health';
const check = (keys) => checkDocument({ monitor: 'api', ...keys }, '/monitors.yaml');
const http = (keys) => ({ http: { url: URL, ...keys } });

it('is not advised to refer to a secret, which it may not', () => {
  expect(JSON.stringify(check({ http: 'ledger.example.org' }))).toContain('Write it like https://example.org/path."');
});

it('gets its defaults', () => {
  expect(check({ http: URL }).definition).toStrictEqual({
    monitor: 'api',
    http: { url: URL },
    interval: 30,
    timeout: 10,
    retries: 1,
    confirm: 2,
    recover: 2,
    window: 70,
    production: true,
    public: false,
    blind_after: 900,
    probes: { local: { prober: 'local' } },
    alerts: {},
  });
  const { definition } = check({ http: URL, production: false, retries: 2, timeout: '100ms' });
  expect(definition).toMatchObject({ quorum: 1, window: 30.6 });
});

it.each([
  [{ tcp: 'DB.example.org:5432' }, { tcp: { host: 'db.example.org', port: 5432 } }],
  [{ tcp: '[::1]:25' }, { tcp: { host: '::1', port: 25 } }],
  [{ tls: 'bücher.example' }, { tls: { host: 'xn--bcher-kva.example', port: 443 } }],
  [{ dns: '_dmarc.example.org' }, { dns: { name: '_dmarc.example.org', type: 'A' } }],
  [
    { dns: { name: 'example.org', type: 'mx', resolver: '127.0.0.1:5353', expect: { answers: 'mail.example.org' } } },
    { dns: { type: 'MX', expect: { answers: ['mail.example.org'] } } },
  ],
  [
    http({ method: 'post', body: 'x', expect: { status: 200, headers: { ETag: 'v' }, max_latency: '800ms' } }),
    http({ method: 'POST', expect: { status: [200], headers: { etag: 'v' }, max_latency: 0.8 } }),
  ],
  [
    { http: URL, probes: { Home: 'local', cloud: { prober: 'prb_1', canary_url: URL } } },
    { probes: { home: { prober: 'local' }, cloud: { prober: 'prb_1', canary_url: URL } } },
  ],
])('reads a friendly form (%#)', (keys, normal) => {
  const { definition } = check(keys);
  expect(definition).toMatchObject(normal);
  expect(check(definition).definition).toStrictEqual(definition);
});

it.each([
  [http({ headers: { Authorization: 'hunter2' } }), 'http.headers.Authorization'],
  [http({ headers: { 'X-Api-Key': 'hunter2' } }), 'http.headers.X-Api-Key'],
  [http({ headers: { Cookie: 'id=hunter2' } }), 'http.headers.Cookie'],
  [http({ headers: { 'X-Tenant': '${hunter2}' } }), 'http.headers.X-Tenant'],
  [http({ method: 'POST', body: 'key=${hunter2}' }), 'http.body'],
  [http({ method: 'POST', body: 'user=ada&password=hunter2' }), 'http.body'],
  [{ http: 'https://ada:hunter2@example.org/' }, 'http.url'],
  [{ http: 'https://hunter2@example.org/' }, 'http.url'],
  [{ http: `${URL}?access_token=hunter2` }, 'http.url'],
  [{ http: '${hunter2}' }, 'http.url'],
  [{ http: URL, probes: { a: { canary_url: `${URL}?token=hunter2` } } }, 'probes.a.canary_url'],
])('refuses a secret without quoting it, and points to `credential` (%#)', (keys, field) => {
  const { faults } = check(keys);
  expect(faults).toMatchObject([{ field, fix: expect.stringContaining('credential: NAME') }]);
  expect(JSON.stringify(faults)).not.toContain('hunter2');
});

it.each([
  [{}, '', '"http", "tcp", "dns", "tls"'],
  [{ http: URL, tcp: 'a:1' }, 'tcp', 'Only one'],
  [{ url: URL }, 'url', '"http"'],
  [{ http: 'example.org' }, 'http.url', 'https://'],
  [http({ expect: { matches: '(ok' } }), 'http.expect.matches', 'regular expression'],
  [http({ expect: { status: 99 } }), 'http.expect.status', 'from 100'],
  [http({ method: 'HEAD', expect: { contains: 'ok' } }), 'http.expect.contains', 'no body'],
  [http({ body: 'x' }), 'http.body', 'method: POST'],
  [http({ url: 'http://example.org/', expect: { cert_days: 7 } }), 'http.expect.cert_days', 'no certificate'],
  [{ tcp: 'db.example.org' }, 'tcp.port', 'missing'],
  [{ tls: 'https://example.org' }, 'tls.host', 'no scheme'],
  [{ dns: { name: 'example.org', resolver: 'dns.example.org' } }, 'dns.resolver', 'not a name'],
  [{ http: URL, interval: '500ms' }, 'interval', 'from 1s'],
  [{ http: URL, interval: 1, window: '1h' }, 'window', '2000 intervals'],
  [{ http: URL, quorum: 1 }, 'quorum', 'production: false'],
  [{ http: URL, quorum: 2, production: false }, 'quorum', 'never fail'],
  [{ http: URL, probes: { a: 'local', A: 'local' } }, 'probes', 'folded'],
  [{ http: URL, depends_on: 'API' }, 'depends_on', 'itself'],
])('refuses what cannot work (%#)', (keys, field, words) => {
  const { faults } = check(keys);
  expect(faults).toMatchObject([{ field }]);
  expect(`${faults[0].message} ${faults[0].fix}`).toContain(words);
});

it('is known for a monitor when it lacks its name, and may not have the name of a runner', () => {
  expect(checkDocument({ http: URL, interval: 5 }, undefined).faults).toMatchObject([{ field: 'monitor' }]);
  const bodies = [
    { runner: 'api', builtin: 'noop' },
    { monitor: 'API', http: URL },
  ];
  expect(checkDocuments(bodies.map((body) => ({ body }))).faults).toMatchObject([{ field: 'monitor' }]);
});

it('warns of a window that a hanging target would outlast', () => {
  expect(windowWarnings(check({ http: URL, window: 15 }).definition)).toEqual([expect.stringContaining('take 20s')]);
  expect(windowWarnings(check({ http: URL }).definition)).toEqual([]);
});

it('gives a verdict on any JSON under any key, and what it accepts is stable', () => {
  const bodies = fc
    .oneof(fc.jsonValue({ maxDepth: 2 }), fc.domain(), fc.nat(400))
    .chain((value) =>
      fc.constantFrom(
        ...['http', 'tcp', 'dns', 'tls'].map((key) => ({ [key]: value })),
        ...['interval', 'timeout', 'retries', 'window', 'probes', 'alerts'].map((key) => ({ http: URL, [key]: value })),
        ...['headers', 'method', 'expect'].map((key) => http({ [key]: value })),
        ...['status', 'matches', 'json', 'headers'].map((key) => http({ expect: { [key]: value } })),
      ),
    );
  const holds = fc.property(bodies, (keys) => {
    const checked = check(keys);
    if (checked.kind === 'faulty') expect(checked.faults[0].fix).toMatch(/\w/);
    else expect(check(checked.definition)).toEqual(checked);
  });
  fc.assert(holds, { seed: 5, numRuns: 500 });
});
