import { loadEmbedded } from '#libs/embedded';
import { HOLD, eventually, report, startCluster } from '#libs/testing';

const LEASE_SECONDS = 5;
/** Starts a process in a session of its own, and writes down its pid. */
const ESCAPE = `"$NODE" -e 'const child = require("child_process").spawn("sleep", ["500"], { detached: true, stdio: "ignore" });
  child.unref(); console.log(String(child.pid))' >> "$MIDWATCH_RUN_ID.escaped"`;
let cluster;
let client;
let isRunning;

// Each test has a pool, and executors, of its own.
beforeAll(async () => {
  [cluster, { isRunning }] = await Promise.all([
    startCluster({ MIDWATCH_LEASE_MS: String(LEASE_SECONDS * 1000) }),
    loadEmbedded(),
  ]);
  ({ client } = await cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'alerter']));
});
afterAll(() => cluster?.stop());

const executor = (pool, env) => cluster.serve(['executor'], { args: ['--pool', pool], env });
const allEnd = (pids) => eventually(() => expect(pids.filter(isRunning)).toEqual([]));
const ranOn = ({ attempts }) => attempts.map(({ executor }) => Number(executor.split(':')[1]));

/** Starts a run that holds, and gives its id and the pids of its shell and of a process that left its group. */
async function startHeld(runbook) {
  await client.save({ entrypoint: `${ESCAPE}; ${HOLD}`, env: { NODE: process.execPath }, ...runbook });
  const id = await client.start(runbook.runner);
  return { id, pids: [await client.held(id), Number(client.lines(`${id}.escaped`)[0])] };
}

describe('under a lease', () => {
  it.concurrent('S3: a command that is silent for three leases runs once, with two executors', async () => {
    await Promise.all([executor('s3'), executor('s3')]);
    await client.save({
      runner: 'silent',
      pool: 's3',
      entrypoint: `echo line >> silent; sleep ${3 * LEASE_SECONDS + 1}`,
    });
    expect(await client.finish('silent')).toMatchObject({ status: 'succeeded', attempts: [{ number: 1 }] });
    expect(client.lines('silent')).toEqual(['line']);
  });

  it.concurrent("a killed executor's processes die, and its runs are lost, or run again with retry_lost", async () => {
    const doomed = await executor('killed');
    const once = await startHeld({ runner: 'once', pool: 'killed' });
    const again = await startHeld({ runner: 'again', pool: 'killed', retry_lost: true });
    const behind = await client.start('once');
    await doomed.kill();
    await allEnd([...once.pids, ...again.pids]);

    for (const id of [once.id, again.id, behind]) client.release(id);
    const heir = await executor('killed');
    const retried = await client.ended(again.id);
    expect(retried).toMatchObject({ status: 'succeeded', attempts: [{ status: 'lost' }, { status: 'succeeded' }] });
    expect(ranOn(retried)).toEqual([doomed.pid, heir.pid]);
    expect(await client.log({ subject: 'again', type: 'runner.completed,incident.*' })).toHaveLength(1);

    await client.reaches(behind, 'succeeded');
    expect(await client.run(once.id)).toMatchObject({
      status: 'lost',
      failure_class: 'unknown',
      attempts: [{ number: 1 }],
    });
    expect(client.lines(once.id)).toHaveLength(1);
  });

  it.concurrent("a frozen executor's processes die, and its late result is only evidence", async () => {
    const frozen = await executor('frozen');
    const stuck = await startHeld({ runner: 'stuck', pool: 'frozen', retry_lost: true });
    const lines = report({ produced: 7 }, { dead_letter: { item: 1, reason: 'late' } });
    await client.save({ runner: 'late', pool: 'frozen', entrypoint: `${HOLD}; ${lines}` });
    const late = await client.start('late');
    await client.held(late);
    process.kill(frozen.pid, 'SIGSTOP');
    client.release(late);
    await allEnd(stuck.pids);
    await client.reaches(late, 'lost');
    await client.reaches(stuck.id, 'queued');

    client.release(stuck.id);
    process.kill(frozen.pid, 'SIGCONT');
    await eventually(async () =>
      expect(await client.run(late)).toMatchObject({
        status: 'lost',
        produced: 0,
        attempts: [{ status: 'lost', late_result: { status: 'succeeded' } }],
      }),
    );
    expect(await client.log({ subject: 'late', type: 'runner.completed,dead_letter.*' })).toMatchObject([
      { data: { status: 'lost' } },
    ]);
    expect(await client.ended(stuck.id)).toMatchObject({ attempts: [{ status: 'lost' }, { status: 'succeeded' }] });
  });
});

describe('taking runs', () => {
  it.concurrent('a run waits for an executor of its pool, which runs no more at once than it may', async () => {
    await client.save(
      { runner: 'on-gpu', pool: 'gpu', entrypoint: HOLD, overlap: 'allow' },
      { runner: 'on-cpu', pool: 'cpu', builtin: 'noop' },
    );
    const ids = [await client.start('on-gpu'), await client.start('on-gpu')];
    const cpu = await executor('cpu');
    expect(ranOn(await client.finish('on-cpu'))).toEqual([cpu.pid]);
    expect(await client.history('on-gpu')).toMatchObject([{ status: 'queued' }, { status: 'queued' }]);
    expect(await client.doctor()).toContainEqual(expect.objectContaining({ check: 'pool gpu', level: 'error' }));

    const gpu = await executor('gpu', { MIDWATCH_CONCURRENCY: '1' });
    await client.hasRuns('on-gpu', 1, ({ status }) => status === 'running');
    for (const id of ids) client.release(id);
    for (const id of ids) expect(ranOn(await client.reaches(id, 'succeeded'))).toEqual([gpu.pid]);
    const events = await client.log({ subject: 'on-gpu', type: 'run.started,runner.completed' });
    expect(events.map(({ type }) => type)).toEqual([
      'run.started',
      'runner.completed',
      'run.started',
      'runner.completed',
    ]);
  });

  it.concurrent('at SIGTERM it takes no new run, and lets the one under way finish', async () => {
    const draining = await executor('drain');
    const { id } = await startHeld({ runner: 'draining', pool: 'drain', overlap: 'allow' });
    const exit = draining.stop();
    await eventually(() => expect(draining.output()).toContain('1 run under way'));
    const next = await client.start('draining');
    client.release(next);
    const heir = await executor('drain');
    expect(ranOn(await client.reaches(next, 'succeeded'))).toEqual([heir.pid]);

    client.release(id);
    expect(await exit).toBe(0);
    expect(await client.run(id)).toMatchObject({ status: 'succeeded' });
  });

  it.concurrent.each([
    ['timeout', { MIDWATCH_DRAIN_TIMEOUT_MS: '200' }, []],
    ['second-signal', { MIDWATCH_DRAIN_TIMEOUT_MS: '500000' }, ['SIGINT']],
  ])('a drain ends at its %s, and so do its runs', async (pool, env, signals) => {
    const draining = await executor(pool, env);
    const { id, pids } = await startHeld({ runner: pool, pool });
    const [code] = await Promise.all(['SIGTERM', ...signals].map((signal) => draining.stop(signal)));
    expect(code).toBe(0);
    await allEnd(pids);
    expect(await client.ended(id)).toMatchObject({ status: 'lost' });
  });
});
