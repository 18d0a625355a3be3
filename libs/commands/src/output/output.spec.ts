import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { LIMITS } from '#libs/contracts';
import { report, Sandbox, waitFor } from '../../test/harness';
import { Backlog, CHUNK_CHARS } from './backlog';

let box;
beforeAll(() => (box = new Sandbox()));
afterAll(() => box.close());

it('keeps stdout and stderr in order, also through /dev/stderr', async () => {
  const { text } = await box.run('for n in {1..200}; do echo a; echo b >&2; echo c > /dev/stderr; done');
  expect(text).toBe('a\nb\nc\n'.repeat(200));
});

it('streams a prompt live, and joins a secret and a character that are split', async () => {
  const job = box.start(
    `printf 'Key? hun'; ${waitFor('one')}; printf 'ter2 \\xf0\\x9f'; ${waitFor('two')}; printf '\\x98\\x80 hun'`,
    { attempt: { alsoMask: ['hunter2'] } },
  );
  await job.printed(/^Key\? $/);
  writeFileSync(join(box.root, 'one'), '');
  await job.printed(/\* $/);
  writeFileSync(join(box.root, 'two'), '');
  await job.done;
  expect(job.text()).toBe('Key? *** 😀 hun');
});

it('masks every kind of known secret, in the output, the report and the error', async () => {
  const env_file = join(box.root, '.env');
  writeFileSync(env_file, 'PGPASSWORD=from-file\nHOST=referred\nPLAIN=visible');
  const env = { API_TOKEN: 'by-name', URL: 'db://u:p%40ss@${HOST}/', SHORT_KEY: 'abc' };
  const secrets = new Map(Object.entries({ UNUSED: 'in-store', DB: 'db://u:stored-pass@h' }));
  const { text, result } = await box.run(
    `${report({ summary: 'is by-name' })}; echo $PGPASSWORD $API_TOKEN $URL p@ss in-store stored-pass also $PLAIN abc; exit 1`,
    { env, env_file, attempt: { secrets, alsoMask: ['also'] } },
  );
  expect(text).toBe('*** *** db://u:***@***/ *** *** *** *** visible abc\n');
  expect(result).toMatchObject({ summary: 'is ***', error: `exit code 1: ${text.trim()}` });
});

it('follows a change of the store', async () => {
  const run = async (value) =>
    (await box.run('echo first second', { attempt: { secrets: new Map([['A', value]]) } })).text;
  expect(await Promise.all([run('first'), run('second')])).toEqual(['*** second\n', 'first ***\n']);
});

it('S4: keeps the head and the tail of a flood', async () => {
  const flood = "head -c 20000000 /dev/zero | tr '\\0' x";
  const job = box.start(`echo FIRST; ${flood}; ${flood} >&2; echo LAST`, { attempt: { alsoMask: ['xxxy'] } });
  expect((await job.done).result.status).toBe('succeeded');
  const text = job.text();
  expect([text.slice(0, 7), text.slice(-6)]).toEqual(['FIRST\nx', 'xLAST\n']);
  expect(text.length).toBeGreaterThanOrEqual(LIMITS.outputHeadChars + LIMITS.outputTailChars);
  expect(text.length).toBeLessThan(30_000_000);
  expect(job.chunks.at(-1).offset + job.chunks.at(-1).text.length).toBe(40_000_011);
});

it('S5: replaces a NUL and a lone surrogate', async () => {
  const { text, result } = await box.run(`printf 'a\\0b\\xed\\xa0\\x80'; ${report({ summary: 'a\0b\ud800' })}`);
  expect(text).toMatch(/^a\uFFFDb\uFFFD+$/);
  expect(result.summary).toBe('a\uFFFDb\uFFFD');
});

it('delivers the head and the tail in whole characters, whenever chunks are taken', () => {
  const [head, tail] = [70_000, 150_000];
  const step = fc.record({
    unit: fc.constantFrom('a', '😀', 'b😀'),
    times: fc.oneof(fc.nat(3), fc.nat(60_000)),
    take: fc.constantFrom(undefined, undefined, 0, 1),
  });
  const holds = fc.property(fc.array(step, { maxLength: 25, size: 'max' }), (steps) => {
    const backlog = new Backlog(head, tail);
    const chunks = [];
    let whole = '';
    for (const { unit, times, take } of steps) {
      backlog.add(unit.repeat(times));
      whole += unit.repeat(times);
      if (take !== undefined) chunks.push(...backlog.take(take));
    }
    const last = backlog.take(Infinity);
    expect(last.reduce((sum, { text }) => sum + text.length, 0)).toBeLessThanOrEqual(head + tail + 3 * CHUNK_CHARS);
    let end = 0;
    for (const { offset, text } of [...chunks, ...last]) {
      expect(text.length <= CHUNK_CHARS && text.isWellFormed() && whole.startsWith(text, offset)).toBe(true);
      expect(offset === end || (offset > end && end >= head && offset <= whole.length - tail)).toBe(true);
      end = offset + text.length;
    }
    expect(end).toBe(whole.length);
  });
  fc.assert(holds, { seed: 1, numRuns: 60 });
});
