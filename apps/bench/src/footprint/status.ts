import { execFileSync } from 'node:child_process';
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

export const STATUS_MEASURE: Measure = {
  name: 'status',
  title: 'Start to exit, median, in milliseconds',
  lowerIsBetter: true,
  contenders: {
    [STATUS]: ({ up }) => startToExit([require.resolve('../../../cli/src/main'), 'status'], { MIDWATCH_DATA: up.data }),
    [BARE]: () => startToExit(['-e', '0']),
  },
  comparisons: [{ ours: STATUS, theirs: BARE, goal: 2.5, label: 'midwatch status, against bare Node' }],
};
