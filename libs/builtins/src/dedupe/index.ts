import type { DedupeSettings } from '#libs/contracts';
import { runAnalysis } from '../analysis';
import type { Job, Outcome } from '../job';

export function run(job: Job<DedupeSettings>): Promise<Outcome> {
  return runAnalysis(require.resolve('./analyse'), job);
}
