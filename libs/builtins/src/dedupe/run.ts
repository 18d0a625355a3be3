import { runAnalysis } from '../analysis';
import type { Job, Outcome } from '../job';
import type { DedupeSettings } from './keys';

export function run(job: Job<DedupeSettings>): Promise<Outcome> {
  return runAnalysis(require.resolve('./analyse'), job);
}
