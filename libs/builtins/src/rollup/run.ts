import { runAnalysis } from '../analysis';
import type { Job, Outcome } from '../job';
import type { RollupSettings } from './keys';

export function run(job: Job<RollupSettings>): Promise<Outcome> {
  return runAnalysis(require.resolve('./analyse'), job);
}
