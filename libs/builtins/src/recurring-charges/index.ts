import type { RecurringChargesSettings } from '#libs/contracts';
import { runAnalysis } from '../analysis';
import type { Job, Outcome } from '../job';

export function run(job: Job<RecurringChargesSettings>): Promise<Outcome> {
  return runAnalysis(require.resolve('./analyse'), job);
}
