import { runAnalysis } from '../analysis';
import type { Job, Outcome } from '../job';
import type { RecurringChargesSettings } from './keys';

export function run(job: Job<RecurringChargesSettings>): Promise<Outcome> {
  return runAnalysis(require.resolve('./analyse'), job);
}
