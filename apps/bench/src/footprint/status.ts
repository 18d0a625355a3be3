import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startUp } from '#libs/testing';
import type { Measure } from '../measure';
import { medianWhenIdle } from '../timing';

const STATUS = '`midwatch status`';
const BARE = 'bare `node -e 0`';

function startToExit(args: string[], env: NodeJS.ProcessEnv = {}): Promise<number> {
  return medianWhenIdle(10, () => {
    const start = performance.now();
    execFileSync(process.execPath, args, { env, stdio: 'pipe' });
    return Promise.resolve(performance.now() - start);
  });
}

/** Of an installation of the usual size, whose runners have each had a run. */
async function status(): Promise<number> {
  const up = await startUp();
  try {
    const runners = Array.from({ length: 100 }, (_, index) => `hourly-${index}`);
    await up.client.save(...runners.map((runner) => ({ runner, builtin: 'noop', schedule: '@hourly' })));
    await Promise.all(runners.map((runner) => up.client.finish(runner)));
    return await startToExit([join(__dirname, '../../../cli/src/main.js'), 'status'], { MIDWATCH_DATA: up.data });
  } finally {
    await up.stop();
  }
}

export const STATUS_MEASURE: Measure = {
  name: 'status',
  title: 'Start to exit, median, in milliseconds',
  lowerIsBetter: true,
  contenders: {
    [STATUS]: status,
    [BARE]: () => startToExit(['-e', '0']),
  },
  comparisons: [{ ours: STATUS, theirs: BARE, goal: 2.5, label: 'midwatch status, against bare Node' }],
};
