import fc from 'fast-check';
import { slipsOf } from '#libs/testing';
import { streamReader } from './reply-readers';
import { PAID_ROUTES } from './routes';

const SEEDED = { seed: 1, numRuns: 200 };
const TEXT = 'Grüß 😀 "usage": {"message_stop" "response.completed"\n\ndata: [DONE]';
const CHAT_TEXT = { choices: [{ delta: { content: TEXT } }] };
const CHAT = [
  { ...CHAT_TEXT, usage: null },
  { choices: [], usage: { prompt_tokens: 70, completion_tokens: 25 } },
];
const STREAMS = [
  [
    'POST /v1/messages',
    PAID_ROUTES.anthropic,
    [
      { type: 'message_start', message: { usage: { input_tokens: 70, output_tokens: 1 } } },
      { type: 'content_block_delta', delta: { text: TEXT } },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { input_tokens: null, output_tokens: 25 } },
    ],
  ],
  ['POST /v1/chat/completions', PAID_ROUTES.openai, CHAT],
  [
    'POST /v1/responses',
    PAID_ROUTES.openai,
    [
      { type: 'response.output_text.delta', delta: TEXT },
      { type: 'response.completed', response: { usage: { input_tokens: 70, output_tokens: 25 } } },
    ],
  ],
];

const written = (events, end = '\n') => events.map((event) => `data: ${JSON.stringify(event)}${end}${end}`).join('');
const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

function read(route, bytes, sizes, hidesUsage = false) {
  const reader = streamReader(route, hidesUsage);
  const passed = [];
  for (let at = 0, n = 0; at < bytes.length; n++)
    passed.push(Buffer.from(reader.pass(bytes.subarray(at, (at += sizes[n % sizes.length])))));
  const { usage, final } = reader.reading();
  return { passed: Buffer.concat(passed), final, tokens: route.usageIn(usage)?.tokens };
}

describe.each(STREAMS)('a stream of %s', (name, routes, events) => {
  const route = routes[name];

  it('has the same usage however it is cut into chunks, and passes unchanged', () => {
    const holds = fc.property(chunkSizes, fc.constantFrom('\n', '\r\n'), (sizes, end) => {
      const bytes = Buffer.from(`: hello${end}${written(events, end)}`);
      const { passed, ...reading } = read(route, bytes, sizes);
      expect(reading).toMatchObject({ final: true, tokens: { input: 70, output: 25 } });
      expect(passed.equals(bytes)).toBe(true);
    });
    fc.assert(holds, SEEDED);
  });

  it('is not final if it breaks off at any byte', () => {
    const bytes = Buffer.from(written(events));
    for (let length = 0; length < bytes.length; length++)
      expect(read(route, bytes.subarray(0, length), [64]).final).toBe(false);
  });

  it('yields whole counts or none, whatever is wrong with it', () => {
    const swapped = fc.tuple(fc.nat(20), fc.jsonValue()).map(([place, value]) => {
      const swap = (key, own) => (key !== '' && place-- === 0 ? value : own);
      return written(JSON.parse(JSON.stringify(events, swap)));
    });
    const streams = fc.oneof(swapped, slipsOf([written(events)], [...'{}[]":,\n\r-.', 'e999', 'null']));
    const holds = fc.property(streams, chunkSizes, fc.boolean(), (text, sizes, hidesUsage) => {
      const { tokens = {} } = read(route, Buffer.from(text), sizes, hidesUsage);
      expect(Object.values(tokens).filter((count) => !Number.isSafeInteger(count) || count < 0)).toEqual([]);
    });
    fc.assert(holds, SEEDED);
  });
});

it('hides only the usage that the client did not ask for, however it is cut', () => {
  const route = PAID_ROUTES.openai['POST /v1/chat/completions'];
  const holds = fc.property(chunkSizes, (sizes) => {
    expect(String(read(route, Buffer.from(written(CHAT)), sizes, true).passed)).toBe(written([CHAT_TEXT]));
  });
  fc.assert(holds, SEEDED);
});
