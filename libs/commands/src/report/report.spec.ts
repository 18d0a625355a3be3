import fc from 'fast-check';
import { LIMITS, NO_PROGRESS } from '#libs/contracts';
import { mask, matchersFor } from '../output/masker';
import { Report } from './report';

const matchers = matchersFor(['hunter2', '987654']);

function parse(chunks) {
  const notes = [];
  const report = new Report(
    (text) => mask(text, matchers),
    (note) => notes.push(note),
  );
  for (const chunk of chunks) report.write(Buffer.from(chunk));
  report.endLine();
  return { progress: NO_PROGRESS, failure: null, ...report.take(), notes };
}

const read = (...lines) => parse(lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

it('adds up the same, however the lines are saved and cut', () => {
  const line = fc.record(
    {
      produced: fc.nat(1000),
      summary: fc.constantFrom('done', 'é😀', 'two\nlines'),
      usage: fc.record({ input_tokens: fc.nat(), output_tokens: fc.nat(), micros: fc.nat() }, { requiredKeys: [] }),
    },
    { requiredKeys: [] },
  );
  const style = [
    fc.constantFrom('', '\uFEFF'),
    fc.constantFrom('\n', '\r\n', '\n \n'),
    fc.integer({ min: 1, max: 90 }),
  ];
  const same = fc.property(fc.array(line), ...style, (lines, bom, newline, size) => {
    const written = lines.map((line) => ({ ...line, usage: { ...line.usage, usd: (line.usage?.micros ?? 0) / 1e6 } }));
    const bytes = Buffer.from(bom + written.map((line) => JSON.stringify(line)).join(newline));
    const chunks = Array.from({ length: bytes.length / size + 1 }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
    const { progress, notes } = parse(chunks);
    const used = (field) => sum(lines.map(({ usage }) => usage?.[field] ?? 0));
    expect(notes).toEqual([]);
    expect(progress).toEqual({
      produced: sum(lines.map(({ produced }) => produced ?? 0)),
      tokens: used('input_tokens') + used('output_tokens'),
      cost_usd: used('micros') / 1e6,
      summary: lines.findLast(({ summary }) => summary)?.summary ?? null,
    });
  });
  fc.assert(same, { seed: 1, numRuns: 300 });
});

it('takes any value under any key, and any bytes', () => {
  const key = fc.constantFrom('heartbeat', 'produced', 'summary', 'usage', 'dead_letter', 'error', '__proto__');
  const line = fc.oneof(
    fc.uint8Array(),
    fc.tuple(key, fc.json()).map(([name, json]) => `{"${name}":${json}}`),
  );
  const sound = fc.property(fc.array(line), (lines) => {
    const { progress, failure } = parse(lines.flatMap((line) => [line, '\n']));
    expect([progress.produced, progress.tokens, progress.cost_usd].every((n) => n >= 0 && n < Infinity)).toBe(true);
    expect(failure !== null).toBe(lines.some((line) => /^\{"error":(?!null)/.test(String(line))));
  });
  fc.assert(sound, { seed: 1, numRuns: 300 });
});

it.each([
  ['plain text', 'line 1 is not one JSON object'],
  [{ produce: 1 }, 'the key "produce" is unknown'],
  [{ produced: '1,500' }, '`produced` must be a number'],
  [{ usage: { cost_usd: 1, prompt_tokens: 9 } }, 'nothing was counted'],
  [{ usage: { usd: -1 } }, '`usage.usd` must be a number'],
  [{ dead_letter: { reason: 'x' } }, 'with an `item`'],
  [{ summary: 'x'.repeat(LIMITS.reportLineBytes) }, 'over the limit'],
])('notes a bad line and reads on (%#)', (line, note) => {
  const expected = { failure: null, progress: { produced: 2 }, notes: [expect.stringContaining(note)] };
  expect(read(line, { produced: 2 })).toMatchObject(expected);
});

it('says once that tokens with no price count against no budget', () => {
  const usage = { model: 'openai/m', input_tokens: 900 };
  const { progress, notes } = read({ usage: { ...usage, usd: 0 } }, { usage }, { usage });
  expect([progress.tokens, notes]).toEqual([2700, [expect.stringMatching(/line 2: .*no `usd`/)]]);
});

it('takes numbers in quotes, and several objects in a list', () => {
  const lines = [{ produced: '  3\n' }, [{ produced: 1 }, { usage: { input_tokens: '9', usd: '.25' } }]];
  expect(read(...lines)).toMatchObject({ progress: { produced: 4, tokens: 9, cost_usd: 0.25 }, notes: [] });
});

it('fails for an error that is spread over several lines', () => {
  const lines = JSON.stringify({ error: { symptom: 'drift' } }, null, 2).split('\n');
  expect(read(...lines).failure.message).toContain('`error` on report line 2');
});

it('says when a class or a character is lost', () => {
  const { failure, notes } = parse([Buffer.from('{"error": {"class": "stat", "symptom": "café"}}', 'latin1')]);
  expect(failure.class).toBe('unknown');
  expect(notes).toEqual([expect.stringContaining('not UTF-8'), expect.stringContaining('"stat" is none of')]);
});

it('keeps each digit of a long id', () => {
  const { deadItems } = read('{"dead_letter": {"item": {"id": 9007199254740993}}}');
  expect(deadItems).toMatchObject([{ item: { id: '9007199254740993' } }]);
});

it('notes only so many', () => {
  expect(read(...Array(500).fill('x')).notes).toHaveLength(21);
});

it.each([
  [{ class: 'tool', status: 401, credential: 'api', symptom: 'denied' }, 'tool', 'denied (status 401, credential api)'],
  [{ class: 'State' }, 'state', 'the job reported an error with no symptom'],
  [{ class: 'network', symptom: 'hunter2 refused' }, 'unknown', '*** refused'],
  ['it broke', 'unknown', 'it broke'],
  [[1], 'unknown', 'the job reported an error with no symptom'],
])('fails on the error %j', (error, failureClass, message) => {
  const { status: http_status, credential } = error;
  expect(read({ error }).failure).toEqual({ class: failureClass, message, http_status, credential });
});

it('keeps the first error, unless a state error follows', () => {
  const errors = (...classes) => read(...classes.map((name, n) => ({ error: { class: name, symptom: `#${n}` } })));
  expect(errors('tool', 'model').failure).toEqual({ class: 'tool', message: '#0' });
  expect(errors('tool', 'state', 'state', 'model').failure).toEqual({ class: 'state', message: '#1' });
});

it('fails on an error whose line is not JSON', () => {
  expect(read('{"error": {"class": "state", "symptom": "a "quoted" word"}}').failure.class).toBe('state');
});

it('takes outputs whole, with a number as a key and a target in any case', () => {
  const { outputs, failure } = read({ output: { target: 'Work_Item', title: 'a\0', key: 17 } });
  expect([outputs, failure]).toEqual([[{ target: 'work_item', title: 'a\uFFFD', body: '', key: '17' }], null]);
});

it.each([
  ['text', 'must be an object'],
  [{ title: 'a' }, 'no `target`'],
  [{ target: 'insight', title: ' ' }, 'no `title`'],
  [{ target: 'insight', title: 'a', body: {} }, '`body` must be text'],
  [{ target: 'insight', title: 'a', key: [] }, '`key` must be text'],
  [{ target: 'insight', title: 'a', body: 'b'.repeat(100_001) }, 'over 100000 characters'],
])('fails on an output that cannot be staged (%#)', (output, cause) => {
  expect(read({ output })).toMatchObject({ outputs: [], failure: { message: expect.stringContaining(cause) } });
});

it('masks text before it cuts it', () => {
  const start = 'x'.repeat(LIMITS.textChars - 5);
  expect(read({ summary: `${start}hunter2 and more` }).progress.summary).toBe(`${start}*** …`);
});

it('collects dead letters, masked', () => {
  const { deadItems } = read({ dead_letter: { item: { hunter2: ['a\0', 987654, 17] }, reason: 'hunter2' } });
  expect(deadItems).toEqual([{ item: { '***': ['a\uFFFD', '***', 17] }, reason: '***' }]);
});

it.each(
  [
    ['1', LIMITS.deadItemsPerAttempt + 1, LIMITS.deadItemsPerAttempt, 'more than 1000 dead letters'],
    [`"${'x'.repeat(200_000)}"`, 90, 83, 'bytes of dead letters'],
    [`"${'x'.repeat(300_000)}"`, 1, 0, 'over the limit'],
    [`[${Array(50_000).fill('1e20')}]`, 1, 0, 'when stored'],
    ['['.repeat(50_000) + ']'.repeat(50_000), 1, 0, 'levels'],
  ].map(([item, sent, kept, message]) => ({ item, sent, kept, message })),
)('fails rather than lose dead letters: $message', ({ item, sent, kept, message }) => {
  const { failure, deadItems } = read(...Array(sent).fill(`{"dead_letter":{"item":${item}}}`));
  expect(failure.message).toContain(message);
  expect(deadItems).toHaveLength(kept);
});
