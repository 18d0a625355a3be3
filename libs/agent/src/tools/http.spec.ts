import { calling, play, SECRET, startSite } from '../../test/harness';
import { listingFor } from './http';

const headers = { Authorization: 'Bearer ${API_TOKEN}' };
const request = (http, ...inputs) =>
  play(calling('http_request', ...inputs), {
    definition: { tools: { http }, env: { API_TOKEN: '${TOKEN}' }, credentials: [{ name: 'cms', env: 'API_TOKEN' }] },
  });
const redirector = () =>
  startSite(({ url }, response) =>
    response.writeHead(307, { location: new URL(url, 'http://x').searchParams.get('to') ?? url }).end(),
  );

it('sends a listed host its headers, which the model never sees', async () => {
  const site = await startSite((request, response) => response.end(`You sent ${request.headers.authorization}`));
  const run = await request([{ host: site.host, headers }], { url: site.url });
  expect(site.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  expect(run.results).toEqual(['HTTP 200\n\nYou sent Bearer ***']);
  expect(JSON.stringify([run.provider.calls, run.steps])).not.toContain(SECRET);
});

it('reaches no unlisted host or method, directly or by a redirect', async () => {
  const [listed, unlisted] = [await redirector(), await startSite((_, response) => response.end())];
  const { results } = await request(
    [{ host: listed.host }],
    { url: unlisted.url },
    { url: `http://${listed.host}@${unlisted.host}/` },
    { url: listed.url, method: 'delete' },
    { url: `${listed.url}/?to=${unlisted.url}` },
  );
  expect(results).toEqual([
    expect.stringMatching(/^!Nothing was sent.* not a listed host/),
    expect.stringMatching(/^!Nothing was sent.* a user/),
    expect.stringMatching(/^!Nothing was sent. DELETE is not a listed method/),
    expect.stringMatching(/^!Its redirect was not followed.* not a listed host/),
  ]);
  expect([listed.requests.length, unlisted.requests.length]).toEqual([1, 0]);
});

it('follows a redirect to a listed host without the first one’s headers, and not for ever', async () => {
  const [first, second] = [await redirector(), await startSite((_, response) => response.end('here'))];
  const hosts = [{ host: first.host, headers }, { host: second.host }];
  const { results } = await request(hosts, { url: `${first.url}/?to=${second.url}` }, { url: first.url });
  expect(results).toEqual(['HTTP 200\n\nhere', '!It was redirected more than 5 times.']);
  expect(second.requests[0].headers.authorization).toBeUndefined();
});

it('reads only the start of an endless body', async () => {
  const site = await startSite((_, response) => {
    const pour = () => response.write('x'.repeat(65_536), (error) => error || pour());
    pour();
  });
  const { results } = await request([{ host: site.host }], { url: site.url });
  expect(results[0]).toMatch(/^HTTP 200\n\nx{39990}\n\[Cut here/);
});

it.each([
  ['GET', 401, 1],
  ['GET', 404, 1],
  ['GET', 429, 4],
  ['GET', 500, 4],
  ['POST', 503, 4],
  ['POST', 500, 1],
])('stops when a %s gets %i, after %i tries, and names the credential', async (method, status, tries) => {
  const site = await startSite((_, response) => response.writeHead(status).end());
  const { failure, provider } = await request([{ host: site.host, methods: [method], headers }], {
    url: site.url,
    method,
  });
  expect(failure).toMatchObject({ failureClass: 'tool', details: { http_status: status, credential: 'cms' } });
  expect([site.requests.length, provider.calls.length]).toEqual([tries, 1]);
});

it('carries on when a retry works', async () => {
  const site = await startSite((_, response) => response.writeHead(site.requests.length < 3 ? 502 : 200).end('up'));
  expect((await request([{ host: site.host }], { url: site.url })).results).toEqual(['HTTP 200\n\nup']);
});

it('calls no model while a header’s secret is missing', async () => {
  const { failure, provider } = await request([{ host: 'a.example', headers: { key: '${ABSENT}' } }]);
  expect(failure).toMatchObject({ failureClass: 'tool', details: { credential: 'ABSENT' } });
  expect(provider.calls).toEqual([]);
});

describe('the list of hosts, with no connection made', () => {
  const hosts = [{ host: 'docs.example' }, { host: 'api.example', headers }, { host: 'tls.example:443' }];
  const find = (url) => listingFor(hosts, URL.parse(url), 'GET');

  it.each(['https://DOCS.example/a', 'http://docs.example:80', 'https://api.example', 'https://tls.example'])(
    'allows %s',
    (url) => expect(hosts).toContain(find(url)),
  );

  it.each([
    ['https://docs.example:8443/', /not a listed host/],
    ['https://sub.docs.example/', /not a listed host/],
    ['https://docs.example.other.example/', /not a listed host/],
    ['https://other.example\\@docs.example/', /not a listed host/],
    ['https://other.example/#docs.example', /not a listed host/],
    ['http://tls.example/', /not a listed host/],
    ['http://api.example/', /only be reached over https/],
    ['ftp://docs.example/', /not an http/],
    ['docs.example', /not an http/],
  ])('refuses %s', (url, why) => expect(() => find(url)).toThrow(why));
});
