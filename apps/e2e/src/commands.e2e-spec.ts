import { LIMITS } from '#libs/contracts';
import { loadEmbedded } from '#libs/embedded';
import { HOLD, eventually, report, startUp } from '#libs/testing';

let up;
let client;
let isRunning;

beforeAll(async () => {
  [up, { isRunning }] = await Promise.all([startUp(), loadEmbedded()]);
  client = up.client;
});
afterAll(() => up?.stop());

it.concurrent('S4: 20 MB with no newline on each stream is capped, with its head and tail kept', async () => {
  const flood = "head -c 20000000 /dev/zero | tr '\\0' x";
  await client.save({ runner: 'flood', entrypoint: `echo FIRST; ${flood}; ${flood} >&2; echo LAST` });
  const { run_id, status } = await client.finish('flood');
  expect(status).toBe('succeeded');
  const { stdout } = await up.cli('logs', run_id);
  expect([stdout.includes('FIRST'), stdout.includes('LAST')]).toEqual([true, true]);
  // The head and the tail each end with a whole chunk, and a line says what was left out between them.
  expect(stdout.length).toBeLessThan(LIMITS.outputHeadChars + LIMITS.outputTailChars + 2 * 65_536 + 100);
});

it.concurrent('S5: a NUL and a lone surrogate are replaced, and 20 runs that end beside them are stored', async () => {
  const odd = 'a\0b\ud800c';
  const replaced = 'a\ufffdb\ufffdc';
  const lines = report({ heartbeat: odd }, { summary: odd }, { dead_letter: { item: { [odd]: odd }, reason: odd } });
  const print = String.raw`printf 'a\0b\355\240\200c\n'; cat "$MIDWATCH_CONTEXT" > context; echo >> context`;
  const gate = 'until [ -e together.released ]; do sleep 0.2; done';
  await client.save(
    { runner: 'odd', entrypoint: `${lines}; ${print}; ${gate}` },
    { runner: 'plain', entrypoint: gate, overlap: 'allow' },
  );
  const [{ run_id }] = await client.trigger([
    { runner_id: 'odd', input: { [odd]: [odd] } },
    ...Array(20).fill({ runner_id: 'plain' }),
  ]);
  await client.hasRuns('plain', 20, ({ status }) => status === 'running');
  await eventually(async () => expect((await client.run(run_id)).heartbeat.note).toBe(replaced));
  client.release('together');

  await client.hasRuns('plain', 20, ({ status }) => status === 'succeeded');
  expect(await client.ended(run_id)).toMatchObject({ status: 'succeeded', summary: replaced });
  expect(await client.printed(run_id)).toMatch(/^a\ufffdb\ufffd+c\n$/);
  expect(JSON.parse(client.lines('context').join('')).input).toEqual({ [replaced]: [replaced] });
  expect(await client.log({ subject: 'odd', type: 'dead_letter.recorded' })).toMatchObject([
    { data: { item: { [replaced]: replaced }, reason: replaced } },
  ]);
});

it.concurrent('cancels a run that waits and one that runs, and the line moves on', async () => {
  await client.save({ runner: 'line', entrypoint: HOLD });
  const [running, waiting, last] = (await client.trigger(Array(3).fill({ runner_id: 'line' }))).map(
    (run) => run.run_id,
  );
  const pid = await client.held(running);
  expect(await client.cancel(waiting)).toMatchObject({ status: 'cancelled', attempts: [] });
  await client.cancel(running);
  expect(await client.ended(running)).toMatchObject({ status: 'cancelled', error: 'cancelled by owner' });
  expect(isRunning(pid)).toBe(false);
  await expect(client.cancel(running)).rejects.toMatchObject({ problem: { status: 409 } });

  client.release(last);
  await client.reaches(last, 'succeeded');
  expect(client.lines(waiting)).toEqual([]);
  const completions = await client.log({ subject: 'line', type: 'runner.completed,incident.*' });
  expect(completions.map(({ data }) => data.run_id)).toEqual([running, last]);
});

it.concurrent('cancels a run that no executor has taken', async () => {
  await client.save({ runner: 'stranded', builtin: 'noop', pool: 'nowhere' });
  expect(await client.cancel(await client.start('stranded'))).toMatchObject({ status: 'cancelled', started_at: null });
});

it.concurrent('ends a run at its time limit, with its descendants', async () => {
  const entrypoint = `trap 'echo asked to stop; exit' TERM; sleep 500 & echo $! > descendant; wait`;
  await client.save({ runner: 'endless', entrypoint, max_runtime_seconds: 3 });
  const run = await client.finish('endless');
  expect(run).toMatchObject({ status: 'timed_out', failure_class: 'unknown' });
  expect(await client.printed(run.run_id)).toContain('asked to stop');
  expect(client.lines('descendant').map((pid) => isRunning(Number(pid)))).toEqual([false]);
});

it.concurrent('runs a queued run as it was defined when it was admitted', async () => {
  await client.save({ runner: 'revised', entrypoint: `echo old; ${HOLD}` });
  const ids = [await client.start('revised'), await client.start('revised')];
  await client.save({ runner: 'revised', entrypoint: 'echo new' });
  for (const id of ids) client.release(id);
  const newer = await client.finish('revised');
  expect([await client.printed(ids[1]), await client.printed(newer.run_id)]).toEqual(['old\n', 'new\n']);
});

it.concurrent.each([
  ['its folder is missing', { runner: 'homeless', cwd: 'no-such-folder' }, 'no-such-folder'],
  ['a secret is not set', { runner: 'keyless', env: { KEY: '${NOT_SET}' } }, 'NOT_SET'],
])('fails a run, naming the cause, when %s', async (_, runbook, cause) => {
  await client.save({ entrypoint: 'true', ...runbook });
  expect(await client.finish(runbook.runner)).toMatchObject({
    status: 'failed',
    error: expect.stringContaining(cause),
  });
});
