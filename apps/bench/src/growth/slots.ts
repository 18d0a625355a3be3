import assert from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import { sql, startUp } from '#libs/testing';
import { tenfold, type Measure } from '../measure';
import { peakMb } from '../proc';
import { median, until } from '../timing';

/** Time to apply the runners, warm up and fall idle. */
const LEAD_MS = 12_000;

interface Slot {
  delays: number[];
  peakMb: number;
}

/** All the runners are due at the same second of every minute, which is the worst case. */
async function oneSlot(count: number): Promise<Slot> {
  const up = await startUp();
  try {
    const slot = new Date(Math.ceil((Date.now() + LEAD_MS) / 1000) * 1000);
    const schedule = `${slot.getUTCSeconds()} * * * * *`;
    const runners = Array.from({ length: count }, (_, index) => `due-${index}`);
    await up.client.save(...runners.map((runner) => ({ runner, builtin: 'noop', schedule })));
    await up.client.trigger(runners.map((runner_id) => ({ runner_id })));
    await delay(slot.getTime() + 2000 - Date.now());
    let starts: { time: Date; subject: string }[] = [];
    await until(async () => {
      const query = "select time, subject from events where type = 'run.started' and time >= $1";
      return (starts = await sql(up.databaseUrl, query, [slot])).length >= count;
    });
    assert.deepEqual(starts.map(({ subject }) => subject).sort(), runners.sort(), 'Not every runner started once.');
    const { services, executor } = up.pids();
    return {
      delays: starts.map(({ time }) => time.getTime() - slot.getTime()),
      peakMb: peakMb(services) + peakMb(executor),
    };
  } finally {
    await up.stop();
  }
}

export const SLOTS_MEASURE: Measure = {
  name: 'slots',
  title: 'Runners that are all due at once, every minute',
  ...tenfold(100, oneSlot, [
    ['slot to start, median ms', ({ delays }) => median(delays)],
    ['slot to the last start, ms for each runner', ({ delays }, count) => Math.max(...delays) / count, 1.5],
    ["services' and executor's peak MB", (slot) => slot.peakMb, 1.5],
  ]),
};
