import { survey, worstCaseOf } from './estimate';
import { withChanges } from './json';
import { costOf, loadPrices } from './prices';
import { streamReader } from './reply-readers';
import { PAID_ROUTES } from './routes';
import { upstreamOf } from './upstream';

const MESSAGES = PAID_ROUTES.anthropic['POST /v1/messages'];
const tokens = (input, output = 0, cache_write = 0) => ({ input, output, cache_write, cache_read: 0 });
const plain = { writtenForAnHour: 0, searches: 0 };

describe('prices', () => {
  const hasKnownPrice = async (model, overrides?) => (await loadPrices(overrides)).tariffOf(model).known;

  it('come from the library, or from the owner', async () => {
    expect(await hasKnownPrice('anthropic/claude-sonnet-4-5-20250929')).toBe(true);
    expect(await hasKnownPrice('openai/claude-sonnet-4-5')).toBe(false);
    expect(await hasKnownPrice('openai/Org/Mine', { 'openai/org/mine': { input: 0, output: 0 } })).toBe(true);
    const prices = await loadPrices({ 'openai/gpt-4o-mini': { input: 1, output: 2 } });
    expect(costOf({ ...plain, tokens: tokens(10, 10) }, prices.tariffOf('openai/gpt-4o-mini'))).toBe(30);
  });

  it('follow tiers, long-lived caches, searches and the service tier, and round up', async () => {
    const prices = await loadPrices();
    const sonnet = prices.tariffOf('anthropic/claude-sonnet-4-5');
    expect(costOf({ ...plain, tokens: tokens(200_000) }, sonnet)).toBe(600_000);
    expect(costOf({ ...plain, tokens: tokens(200_001) }, sonnet)).toBe(1_200_006);
    expect(costOf({ tokens: tokens(0, 0, 3), writtenForAnHour: 2, searches: 1 }, sonnet)).toBe(4 + 12 + 10_000);
    const rate = (terms) => prices.tariffOf('openai/o4-mini', terms).ratesAt(0).output;
    expect(rate({ service_tier: 'priority' })).toBeGreaterThan(rate({}));
  });
});

describe('the upper estimate of the input', () => {
  async function estimate(content, more = {}) {
    const body = { model: 'm', max_tokens: 1, messages: [{ role: 'user', content }], ...more };
    const tariff = (await loadPrices({ 'anthropic/m': { input: 1, output: 1 } })).tariffOf('anthropic/m');
    const bytes = Buffer.byteLength(JSON.stringify(body));
    const measured = { provider: 'anthropic', route: MESSAGES, body, bytes, found: survey(body), tariff };
    return Math.floor(worstCaseOf({ ...measured, earlierTokens: 0 }).input / 1000);
  }
  const image = (source) => [{ type: 'tool_result', content: [{ type: 'image', source }] }];

  it.each([
    ['text, by its bytes', '語'.repeat(1000), {}, 3],
    ['an image in the request', image({ type: 'base64', data: 'A'.repeat(1e6) }), {}, 5],
    ['an image by its address', image({ type: 'url', url: 'https://example.test/a.png' }), {}, 5],
    ['a PDF', [{ type: 'document', source: { type: 'base64', data: 'AAAA' } }], {}, 1000],
    ['tools', 'a', { tools: [{ name: 'mine' }, { type: 'bash_20250124', name: 'bash' }] }, 3],
    ['a cache of an hour', 'a'.repeat(2000), { cache_control: { type: 'ephemeral', ttl: '1h' } }, 4],
  ])('counts %s', async (_, content, more, thousands) => expect(await estimate(content, more)).toBe(thousands));

  it('takes any nesting', () => {
    expect(survey(JSON.parse(`{"a":${'['.repeat(1e5)}{"type":"input_image"}${']'.repeat(1e5)}}`)).images).toBe(1);
  });
});

it('adds keys to a body without rounding its numbers', () => {
  const text = '{"seed": 9007199254740993}\r\n';
  expect(withChanges(Buffer.from(text), JSON.parse(text), { n: 1 }).toString()).toBe(
    '{"seed": 9007199254740993,"n":1}',
  );
});

it('reads a stream with CRLF, a byte at a time, whose chunks have running counts', () => {
  const chunk = (count) =>
    `data: {"choices":[{"delta":{"content":"é"}}],"usage":{"completion_tokens":${count}}}\r\n\r\n`;
  const reader = streamReader(PAID_ROUTES.openai['POST /v1/chat/completions'], true);
  const feed = (text) => [...Buffer.from(text)].map((byte) => reader.pass(Buffer.of(byte))).join('');
  expect(feed(chunk(1) + chunk(2))).toBe((chunk(1) + chunk(2)).replaceAll('\r', ''));
  expect(reader.reading().final).toBe(false);
  feed('data: [DONE]\r\n\r\n');
  expect(reader.reading()).toEqual({ usage: { completion_tokens: 2 }, final: true });
});

it.each([
  ['anthropic', undefined, '/v1', true],
  ['anthropic', 'http://127.0.0.1:1/proxy/', '/proxy/v1', false],
  ['anthropic', 'http://127.0.0.1:1/v1', '/v1', false],
  ['openai', 'https://api.openai.com/v1/', '/v1', true],
  ['openai', 'http://127.0.0.1:1/beta/openai', '/beta/openai', false],
])('finds the root of %s at %s', (provider, baseUrl, root, needsKey) => {
  expect(upstreamOf(provider, baseUrl, undefined)).toMatchObject({ root, needsKey });
});
