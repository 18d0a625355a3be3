import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOLD, assertConsecutiveSlots, clockPasses, eventually, startCluster, tempFolder } from '#libs/testing';

const TICKING = { builtin: 'noop', schedule: '@every 1s', catch_up: 'all', overlap: 'allow' };
let cluster;
let gateway;
let scheduler;
let client;

beforeAll(async () => {
  cluster = await startCluster();
  [gateway, scheduler] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'projector', 'executor']),
    cluster.serve(['scheduler']),
  ]);
  client = gateway.client;
});
afterAll(() => cluster?.stop());

const statusesOf = async (runner) => (await client.history(runner)).map(({ status }) => status);

/** A runner's runs so far, once a slot that is still to come has succeeded. */
async function runsFromNow(runner) {
  const now = new Date().toISOString();
  const isNew = ({ slot, status }) => slot > now && status === 'succeeded';
  const runs = await client.hasRuns(runner, 1, isNew);
  return runs.slice(0, runs.findIndex(isNew) + 1);
}

describe('overlap', () => {
  async function startTwo(runner, overlap) {
    await client.save({ runner, entrypoint: HOLD, overlap });
    const first = await client.start(runner);
    await client.held(first);
    return [first, await client.start(runner)];
  }

  it.concurrent('skip records a run that would overlap, and admits the next one after', async () => {
    const [first, second] = await startTwo('skip', 'skip');
    expect(await client.run(second)).toMatchObject({ status: 'skipped', error: expect.stringContaining(first) });
    client.release(first);
    await client.ended(first);
    const third = await client.start('skip');
    client.release(third);
    await client.ended(third);
    expect(await statusesOf('skip')).toEqual(['succeeded', 'skipped', 'succeeded']);
  });

  it.concurrent.each(['queue', undefined])('%s runs manual triggers one at a time, in order', async (overlap) => {
    const runner = `queue-${overlap}`;
    const ids = [...(await startTwo(runner, overlap)), await client.start(runner)];
    expect(await statusesOf(runner)).toEqual(['running', 'queued', 'queued']);
    for (const id of ids) client.release(id);
    await client.reaches(ids[2], 'succeeded');
    const events = await client.log({ subject: runner, type: 'run.started,runner.completed' });
    expect(events.map(({ data }) => data.run_id)).toEqual(ids.flatMap((id) => [id, id]));
  });

  it.concurrent('allow runs them side by side', async () => {
    const ids = await startTwo('allow', 'allow');
    await client.held(ids[1]);
    expect(await statusesOf('allow')).toEqual(['running', 'running']);
    for (const id of ids) client.release(id);
  });

  it.concurrent('replace ends the old run before it starts the new one', async () => {
    const [first, second] = await startTwo('replace', 'replace');
    client.release(second);
    await client.reaches(second, 'succeeded');
    expect(await client.run(first)).toMatchObject({ status: 'cancelled', error: `replaced by ${second}` });
    const events = await client.log({ subject: 'replace', type: 'run.started,runner.completed' });
    expect(events.map(({ data }) => data.run_id)).toEqual([first, first, second, second]);
  });

  it.concurrent('is skip for slots by default', async () => {
    await client.save({ runner: 'slow', entrypoint: HOLD, schedule: '@every 1s' });
    const runs = await client.hasRuns('slow', 2, ({ error }) => error?.startsWith('overlap'));
    await client.pause('slow');
    const admitted = runs.filter(({ status }) => status !== 'skipped');
    expect(admitted).toHaveLength(1);
    client.release(admitted[0].run_id);
  });
});

describe('slots', () => {
  it.concurrent('S1: a slot 60 days off and a time limit of 30 days overflow no timer', async () => {
    const slot = new Date(Date.now() + 60 * 86_400_000);
    const schedule = `0 0 ${slot.getUTCDate()} ${slot.getUTCMonth() + 1} *`;
    await client.save({ runner: 'distant', entrypoint: 'sleep 2', schedule, max_runtime_seconds: 2_592_000 });
    await clockPasses(Date.now() + 2000);
    await client.finish('distant');
    expect(await client.history('distant')).toMatchObject([{ trigger: 'manual', status: 'succeeded' }]);
    expect(gateway.output() + scheduler.output()).not.toContain('TimeoutOverflowWarning');
  });

  it.concurrent('S2: a schedule that never fires is refused, and another runner misses nothing', async () => {
    await client.save({ runner: 'bystander', ...TICKING });
    await client.hasRuns('bystander', 1);
    const never = { runner: 'never', builtin: 'noop', schedule: '0 0 31 4 *' };
    const file = join(tempFolder(), 'never.yaml');
    writeFileSync(file, JSON.stringify(never));
    for (const args of [
      ['validate', file],
      ['apply', file],
      ['next', never.schedule],
    ]) {
      expect(await gateway.cli(...args)).toMatchObject({ code: 65, stderr: expect.stringContaining('never fires') });
    }
    await expect(client.save(never)).rejects.toMatchObject({ problem: { status: 422 } });
    const runs = await runsFromNow('bystander');
    assertConsecutiveSlots(runs, 1000);
    expect(runs.filter(({ status }) => status === 'skipped')).toEqual([]);
    await client.pause('bystander');
  });

  it.concurrent('saving a runner again repeats no slot and loses none', async () => {
    for (let revision = 1; revision <= 4; revision++) {
      await client.save({ runner: 'edited', ...TICKING, title: `Revision ${revision}` });
      await client.save({ runner: 'edited', ...TICKING, title: `Revision ${revision}` });
      await client.hasRuns('edited', 1, (run) => run.revision === revision);
    }
    assertConsecutiveSlots(await runsFromNow('edited'), 1000);
    expect(await client.pause('edited')).toMatchObject({ revision: 4 });
  });

  it.concurrent('a pause outlasts a save, allows a manual run, and its slots are not made up', async () => {
    await client.save({ runner: 'paused', ...TICKING });
    await client.hasRuns('paused', 1);
    await client.settle('paused');
    await client.save({ runner: 'paused', ...TICKING, title: 'Edited' });
    expect(await client.finish('paused')).toMatchObject({ status: 'succeeded' });
    await clockPasses(Date.now() + 2500);
    await client.resume('paused');

    const runs = await runsFromNow('paused');
    const [from, until] = await client.log({ subject: 'paused', type: 'runner.paused,runner.resumed' });
    expect(runs.filter(({ slot }) => slot !== null && slot > from.time && slot <= until.time)).toEqual([]);
    await client.pause('paused');
  });
});

describe('slots missed while no scheduler ran', () => {
  let down;

  beforeAll(async () => {
    await client.save(...['all', 'none'].map((catch_up) => ({ runner: catch_up, ...TICKING, catch_up })), {
      runner: 'in-turn',
      ...TICKING,
      overlap: 'skip',
    });
    await client.hasRuns('none', 1);
    await scheduler.kill();
    // Two slots of `latest` pass in the downtime, and its third is most of a minute later.
    const from = await eventually(async () => {
      const now = Date.now();
      const seconds = [3, 4].map((ahead) => (new Date(now).getUTCSeconds() + ahead) % 60);
      await client.save({ runner: 'latest', builtin: 'noop', schedule: `${seconds.join()} * * * * *` });
      expect(Date.parse((await client.runner('latest')).next_slot)).toBeLessThanOrEqual(now + 3000);
      return now;
    });
    down = { from: new Date(from + 1000).toISOString(), until: new Date(from + 5000).toISOString() };
    await clockPasses(from + 6000);
    scheduler = await cluster.serve(['scheduler']);
  });

  async function missedBy(runner) {
    const runs = await runsFromNow(runner);
    assertConsecutiveSlots(runs, 1000);
    return Promise.all(
      runs.filter(({ slot }) => slot > down.from && slot <= down.until).map(({ run_id }) => client.ended(run_id)),
    );
  }

  it.concurrent.each(['all', 'in-turn'])('catch_up: all runs each one (%s)', async (runner) => {
    expect(await missedBy(runner)).toMatchObject(Array(4).fill({ status: 'succeeded' }));
  });

  it.concurrent('catch_up: none records each one as skipped', async () => {
    expect(await missedBy('none')).toMatchObject(
      Array(4).fill({ status: 'skipped', error: expect.stringContaining('missed') }),
    );
  });

  it.concurrent('catch_up: latest, the default, runs the last one and records the others', async () => {
    const runs = await client.hasRuns('latest', 1, ({ status }) => status === 'succeeded');
    expect(runs.filter(({ slot }) => slot > down.from && slot <= down.until)).toMatchObject([
      { status: 'skipped' },
      { status: 'succeeded' },
    ]);
  });
});
