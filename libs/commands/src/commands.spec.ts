import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, report, Sandbox, until, waitFor } from '../test/harness';

const onLinux = process.platform === 'linux' ? describe : describe.skip;
let box;
beforeEach(() => (box = new Sandbox()));
afterEach(() => box.close());

const touch = (name) => writeFileSync(join(box.root, name), '');

it.each([
  ['true', { status: 'succeeded', exit_code: 0, failure_class: null, error: null }],
  ['echo one; echo two >&2; echo; exit 3', { exit_code: 3, failure_class: 'unknown', error: 'exit code 3: two' }],
  ['false | cat', { status: 'failed', error: 'exit code 1' }],
  ['ulimit -c 0; kill -SEGV $$', { status: 'failed', exit_code: null, error: 'killed by SIGSEGV' }],
])('ends `%s`', async (entrypoint, expected) => {
  expect((await box.run(entrypoint)).result).toMatchObject(expected);
});

it('keeps many attempts apart, and leaves no file', async () => {
  const outcomes = await Promise.all(
    Array.from({ length: 60 }, (_, n) => box.run(`echo ${n}; touch $MIDWATCH_REPORT.x`)),
  );
  expect(outcomes.map(({ text }) => text)).toEqual(outcomes.map((_, n) => `${n}\n`));
  const [workspace] = readdirSync(box.temp);
  expect(readdirSync(join(box.temp, workspace)).filter((name) => !name.endsWith('.pipe'))).toEqual([]);
  await box.commands.close();
  expect(readdirSync(box.temp)).toEqual([]);
});

it('gives each attempt files of its own, one after the other too', async () => {
  const list = `echo $MIDWATCH_REPORT; ls "\${MIDWATCH_REPORT%/*}" | wc -l; ${report({ produced: 1 })}`;
  const [first, second] = [await box.run(list), await box.run(list)];
  expect(second.text).not.toBe(first.text);
  expect(second).toMatchObject({ text: expect.stringMatching(/\s2\n$/), result: { produced: 1 } });
});

describe('stopping', () => {
  it('S1: takes a time limit and a lease of 30 days', async () => {
    const { result } = await box.run('sleep 0.3', { max_runtime_seconds: 2592000, attempt: { leaseLeftMs: 2592e6 } });
    expect(result.status).toBe('succeeded');
  });

  it('times out', async () => {
    const { result } = await box.run('sleep 600', { max_runtime_seconds: 0.1 });
    expect(result).toMatchObject({ status: 'timed_out', failure_class: 'unknown', error: 'timed out after 0.1 s' });
  });

  it('gives the grace to a program whose shell is dead already', async () => {
    const job = box.start(`(trap 'sleep 0.4; echo tidied; exit' TERM; echo ready; ${waitFor('never')}) & wait`);
    await job.printed(/ready/);
    job.cancel();
    expect((await job.done).result).toMatchObject({ status: 'cancelled', failure_class: null });
    expect(job.text()).toContain('tidied');
  });

  it('kills what ignores SIGTERM after the grace', async () => {
    await box.close();
    box = new Sandbox(100);
    const job = box.start(`trap '' TERM; sleep 600 & echo pid $!; wait`);
    const pid = await job.pid();
    job.cancel();
    expect((await job.done).result.status).toBe('cancelled');
    expect(isAlive(pid)).toBe(false);
  });

  it('lets kill cut the grace short', async () => {
    const job = box.start(`trap 'echo asked' TERM; echo ready; ${waitFor('never')}`);
    await job.printed(/ready/);
    job.cancel();
    await job.printed(/asked/);
    job.kill();
    expect((await job.done).result.status).toBe('lost');
  });

  it('keeps a state error through a cancel', async () => {
    const job = box.start(`${report({ error: { class: 'state', symptom: 'drift' } })}; echo ready; sleep 600`);
    await job.printed(/ready/);
    job.cancel();
    const expected = { status: 'cancelled', failure_class: 'state', error: 'drift (then cancelled)' };
    expect((await job.done).result).toMatchObject(expected);
  });

  it('starts nothing that was cancelled, or whose lease is over', async () => {
    const job = box.start('touch ran');
    job.cancel();
    expect((await job.done).result.status).toBe('cancelled');
    expect((await box.run('touch ran', { attempt: { leaseLeftMs: 0 } })).result.status).toBe('lost');
    expect(existsSync(join(box.root, 'ran'))).toBe(false);
  });

  it('follows the newest lease', async () => {
    const extended = box.start(waitFor('go'), { attempt: { leaseLeftMs: 300 } });
    extended.extendLease(600_000);
    const lapsing = box.start('echo ready; sleep 600');
    await lapsing.printed(/ready/);
    lapsing.extendLease(500);
    expect((await lapsing.done).result).toMatchObject({ status: 'lost', error: expect.stringContaining('lease') });
    touch('go');
    expect((await extended.done).result.status).toBe('succeeded');
  });

  it('ends all as lost on close, and starts no more', async () => {
    const job = box.start('sleep 600 & echo pid $!; wait');
    const pid = await job.pid();
    await box.commands.close();
    expect(isAlive(pid)).toBe(false);
    expect((await job.done).result.status).toBe('lost');
    expect((await box.run('true')).result.status).toBe('lost');
  });

  it('lets a `tee` finish', async () => {
    const job = box.start(`exec > >(tee log); echo first; ${waitFor('go')}; echo last`);
    await job.printed(/first/);
    touch('go');
    await job.done;
    expect(readFileSync(join(box.root, 'log'), 'utf8')).toBe('first\nlast\n');
  });
});

onLinux('descendants', () => {
  /** Starts a sleeper in the given way, and goes on once it has shed what it sheds. */
  const leave = (how, name = 'pid') =>
    `(${how} /bin/bash -c 'echo $$ > ${name}.new; mv ${name}.new ${name}; exec sleep 600' &); ${waitFor(name)}; echo pid $(cat ${name})`;
  const TRACELESS = 'setsid env -i >/dev/null 2>&1 63<&-';
  const ways = ['', 'setsid', 'env -i', 'setsid env -i', 'setsid env -i >/dev/null 2>&1', 'setsid >&- 2>&- 63<&-'];

  it.each(ways)('die with their own attempt, when started with `%s`', async (how) => {
    const older = box.start(`${leave(how, 'older')}; sleep 600`);
    const spared = await older.pid();
    const job = box.start(leave(how));
    expect((await job.done).result.status).toBe('succeeded');
    expect([isAlive(await job.pid()), isAlive(spared)]).toEqual([false, true]);
    older.cancel();
    await older.done;
    expect(isAlive(spared)).toBe(false);
  });

  it('die when they shed every trace', async () => {
    const job = box.start(leave(TRACELESS));
    await job.done;
    expect(isAlive(await job.pid())).toBe(false);
  });

  it('are spared, with no trace, while an attempt that may own them runs', async () => {
    const owner = box.start(`echo ready; ${waitFor('go')}; ${leave(TRACELESS)}; sleep 600`);
    await owner.printed(/ready/);
    const other = box.start(`touch go; ${waitFor('pid')}`);
    await other.done;
    const pid = await owner.pid();
    expect(isAlive(pid)).toBe(true);
    owner.kill();
    await owner.done;
    expect(isAlive(pid)).toBe(false);
  });

  it('die while they hop from pid to pid', async () => {
    const hop = 'hop() { [ ! -e lock ] || hop & }';
    // The lock is free only when every process that inherited it is dead.
    await box.run(`exec 9> lock; flock 9; setsid bash -c '${hop}; hop'`);
    const { result } = await box.run('flock -n lock true; code=$?; rm lock; exit $code');
    expect(result.status).toBe('succeeded');
  });

  it('die after more pids than are asked for one by one', async () => {
    const job = box.start(`for n in {1..300}; do (:); done; ${leave('setsid')}`);
    await job.done;
    expect(isAlive(await job.pid())).toBe(false);
  });

  it('do not include a stranger that started meanwhile', async () => {
    const job = box.start('echo ready; sleep 600');
    await job.printed(/ready/);
    const stranger = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    job.kill();
    await job.done;
    await box.commands.close();
    expect(isAlive(stranger.pid)).toBe(true);
    stranger.kill();
  });

  it('die when the helper is killed, and a new helper takes over', async () => {
    const job = box.start(`${report({ produced: 3 })}; echo helper $PPID; ${leave(TRACELESS)}; sleep 600`);
    const pid = await job.pid();
    await until(() => job.updates.length);
    process.kill(Number(await job.printed(/helper (\d+)/)), 'SIGKILL');
    expect((await job.done).result).toMatchObject({ status: 'lost', produced: 3 });
    expect(isAlive(pid)).toBe(false);
    expect(readdirSync(box.temp)).toEqual([]);
    expect((await box.run('echo again')).text).toBe('again\n');
  });
});
