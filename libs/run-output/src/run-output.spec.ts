import { LIMITS } from '#libs/contracts';
import { Database, Outage } from '#libs/event-log';
import { eventually, startPostgres } from '#libs/testing';
import { OutputWriter, readOutput } from '.';

const CHUNK = 64 * 1024;
const CAP = LIMITS.outputHeadChars + LIMITS.outputTailChars;
let postgres, database, runId;
let runs = 0;

function writer(attempt = 1) {
  const output = new OutputWriter(database, runId, attempt);
  let offset = 0;
  const print = (text, leftOut = 0) => {
    output.write({ offset: offset + leftOut, text });
    offset += leftOut + text.length;
  };
  return { print, flush: () => output.flush() };
}

async function pages() {
  const texts = [];
  for (let page = { more: true }; page.more; texts.push(page.text))
    page = await readOutput(database, runId, page.cursor);
  return texts;
}

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
});
beforeEach(() => void (runId = `run_${++runs}`));
afterAll(async () => {
  await database.close();
  await postgres.stop();
});

it('shows output live, and a cursor gives only what is new', async () => {
  const { print, flush } = writer();
  const empty = await readOutput(database, runId);
  expect(empty).toMatchObject({ text: '', more: false });
  print('é😀 "one" \\\n');
  await eventually(async () => expect(await pages()).toEqual(['é😀 "one" \\\n']));
  const { cursor } = await readOutput(database, runId, empty.cursor);
  print('two');
  await flush();
  expect((await readOutput(database, runId, cursor)).text).toBe('two');
});

it.each([
  ['at once', false],
  ['piece by piece', true],
])('keeps the head and the tail of what is printed %s', async (_, flushEach) => {
  const { print, flush } = writer();
  const chunks = Array.from({ length: CAP / CHUNK + 10 }, (_, index) => `${index}`.padEnd(CHUNK, '.'));
  for (const chunk of chunks) {
    print(chunk);
    if (flushEach) await flush();
  }
  await flush();
  const whole = chunks.join('');
  const gap = `\n[midwatch: ${10 * CHUNK} characters left out]\n`;
  const expected = whole.slice(0, LIMITS.outputHeadChars) + gap + whole.slice(-LIMITS.outputTailChars);
  const texts = await pages();
  expect(texts.join('') === expected).toBe(true);
  expect(Math.max(...texts.map((text) => text.length))).toBeLessThan(1024 * 1024 + CHUNK);
});

it('marks a gap of more characters than 32 bits hold', async () => {
  const { print, flush } = writer();
  print('FIRST');
  print('LAST', 2 ** 33);
  await flush();
  const { text, cursor } = await readOutput(database, runId);
  expect(text).toBe(`FIRST\n[midwatch: ${2 ** 33} characters left out]\nLAST`);
  expect(await readOutput(database, runId, cursor)).toEqual({ text: '', cursor, more: false });
});

it('pages through many small pieces', async () => {
  const { print, flush } = writer();
  const lines = Array.from({ length: 2500 }, (_, index) => `${index}\n`);
  for (const line of lines) print(line);
  await flush();
  const texts = await pages();
  expect(texts).toHaveLength(3);
  expect(texts.join('')).toBe(lines.join(''));
});

it('heads each later attempt, also for a reader that follows', async () => {
  const [first, second] = [writer(1), writer(2)];
  first.print('a long first try');
  await first.flush();
  const { cursor } = await readOutput(database, runId);
  second.print('again');
  await second.flush();
  expect((await readOutput(database, runId, cursor)).text).toBe('\n[midwatch: attempt 2]\nagain');
});

it('loses and repeats nothing through an outage', async () => {
  const { print, flush } = writer();
  print('before ');
  await flush();
  await postgres.crash();
  print('during ');
  await expect(flush()).rejects.toThrow(Outage);
  await postgres.start();
  print('after');
  await eventually(flush);
  expect(await pages()).toEqual(['before during after']);
});
