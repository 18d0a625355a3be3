import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { assertConsecutiveSlots, eventually, feedMatchesLog, startCluster, startUp } from '#libs/testing';

const env = { MIDWATCH_LEASE_MS: '5000' };
const everySecond = { schedule: '@every 1s', catch_up: 'all', overlap: 'allow' };
const RUNNERS = [
  { runner: 'command', entrypoint: 'echo "$MIDWATCH_RUN_ID" >> executed', ...everySecond },
  { runner: 'builtin', builtin: 'noop', ...everySecond },
];

/** Waits until a slot that is still to come has had its runs. */
async function carriesOn(client) {
  const now = new Date().toISOString();
  for (const { runner } of RUNNERS) await client.hasRuns(runner, 1, (run) => run.slot > now && run.ended_at !== null);
}

async function expectEachSlotOnce(client, natsUrl) {
  for (const { runner } of RUNNERS) {
    // A pause records a slot that is due at that very moment as skipped.
    const runs = (await client.settle(runner)).filter(({ error }) => !error?.includes('the runner was paused'));
    assertConsecutiveSlots(runs, 1000);
    // An attempt under way when its executor is killed is lost, and is not run again.
    expect(runs.filter(({ status }) => status !== 'succeeded' && status !== 'lost')).toEqual([]);
    expect(runs.filter(({ attempts }) => attempts.length !== 1)).toEqual([]);
    const completions = await client.log({ type: 'runner.completed', subject: runner });
    expect(completions.map(({ data }) => data.run_id).sort()).toEqual(runs.map(({ run_id }) => run_id).sort());
  }
  const executed = client.lines('executed');
  expect(executed).toEqual([...new Set(executed)]);
  const succeeded = (await client.history('command')).filter(({ status }) => status === 'succeeded');
  expect(executed).toEqual(expect.arrayContaining(succeeded.map(({ run_id }) => run_id)));
  await feedMatchesLog(natsUrl, client);
}

it.concurrent(
  "gives each slot one run through kill -9 of every process of up, and the loss of the broker's store",
  async () => {
    let up = await startUp({ env });
    const { client, data } = up;
    try {
      await client.save(...RUNNERS);
      await carriesOn(client);
      for (const name of ['services', 'executor', 'prober', 'nats', 'postgres']) {
        process.kill(up.pids()[name], 'SIGKILL');
        await carriesOn(client);
      }
      const { nats } = up.pids();
      rmSync(join(data, 'nats'), { recursive: true, maxRetries: 10 });
      await eventually(() => expect(up.pids().nats ?? nats).not.toBe(nats));
      await carriesOn(client);

      const { up: supervisor, ...children } = up.pids();
      // Frozen first, so that it restarts none of them.
      process.kill(supervisor, 'SIGSTOP');
      for (const pid of Object.values(children)) process.kill(pid, 'SIGKILL');
      await up.kill();
      up = await startUp({ env, data });
      await carriesOn(client);
      await expectEachSlotOnce(client, up.natsUrl);
    } finally {
      await up.stop();
    }
  },
  240_000,
);

it.concurrent(
  'gives each slot one run with two schedulers, relays and executors, which die in turn',
  async () => {
    const cluster = await startCluster(env);
    try {
      const replica = () => cluster.serve(['scheduler', 'relay', 'executor']);
      const [{ client }, first, second] = await Promise.all([
        cluster.serve(['gateway', 'projector', 'alerter']),
        replica(),
        replica(),
      ]);
      await client.save(...RUNNERS);
      await client.hasRuns('command', 4);
      await cluster.nats.wipe();
      await carriesOn(client);
      await first.kill();
      await replica();
      await carriesOn(client);
      await second.kill();
      await carriesOn(client);
      await expectEachSlotOnce(client, cluster.nats.url);
    } finally {
      await cluster.stop();
    }
  },
  240_000,
);
