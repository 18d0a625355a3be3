import { fork } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { startUp } from '#libs/testing';
import { figuresOf, type Measure } from '../measure';
import { cpuMs, proportionalMb, withDescendants } from '../proc';
import { stop } from '../probes/processes';

const UP = 'all of `up`, PSS in MB';
const NEST = 'one bare Nest app';
const CPU = 'all of `up`, % of a core';
const LIMIT = 'the limit';
/** Each Node process collects its start's garbage once, within about a minute. */
const SETTLE_MS = 80_000;
const WATCH_MS = 40_000;

interface Idle {
  upMb: number;
  nestMb: number;
  cpuPercent: number;
}

async function idle(): Promise<Idle> {
  const up = await startUp();
  const nest = fork(require.resolve('./bare-nest'));
  const pids = (): number[] => withDescendants(up.pids().up);
  const totalCpuMs = (): number => pids().reduce((sum, pid) => sum + cpuMs(pid), 0);
  try {
    await up.client.save({ runner: 'nightly', entrypoint: 'true', cwd: '/', schedule: '0 0 29 2 *' });
    await up.client.finish('nightly');
    await delay(SETTLE_MS);
    const before = totalCpuMs();
    await delay(WATCH_MS);
    const cpuPercent = ((totalCpuMs() - before) / WATCH_MS) * 100;
    return { cpuPercent, upMb: proportionalMb(pids()), nestMb: proportionalMb([nest.pid as number]) };
  } finally {
    await Promise.all([stop(nest), up.stop()]);
  }
}

export const IDLE_MEASURE: Measure = {
  name: 'idle',
  title: 'An idle installation',
  lowerIsBetter: true,
  isLong: true,
  contenders: {
    ...figuresOf(idle, { [UP]: ({ upMb }) => upMb, [NEST]: ({ nestMb }) => nestMb, [CPU]: (all) => all.cpuPercent }),
    [LIMIT]: () => Promise.resolve(2),
  },
  comparisons: [
    { ours: UP, theirs: NEST, goal: 4, label: 'Idle memory, against a bare Nest app' },
    { ours: CPU, theirs: LIMIT, goal: 1 },
  ],
};
