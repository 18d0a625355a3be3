import type { AttemptResult, RunnerDefinition } from '#libs/contracts';
import type { OpenRun } from './run';

/** With `retry_lost`, a run that takes its executor down each time must still come to an end. */
const MOST_LOSSES = 3;
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;

/** How many milliseconds until a run is tried again, or undefined if this result ends it. */
export function retryDelay(run: OpenRun, definition: RunnerDefinition, result: AttemptResult): number | undefined {
  if (run.cancel !== undefined || result.failure_class === 'state') return undefined;
  const { retried = 0 } = run;
  if (result.status === 'lost') return definition.retry_lost && run.attempt - retried <= MOST_LOSSES ? 0 : undefined;
  if (retried >= (definition.retries ?? 0) || !mayPass(result)) return undefined;
  return Math.min(FIRST_DELAY_MS * 2 ** retried, LONGEST_DELAY_MS);
}

/** Whether a failure is transient or unknown. A model's failure with no status is a timeout or a broken stream. */
function mayPass({ failure_class, http_status }: AttemptResult): boolean {
  if (failure_class === 'unknown') return true;
  if (failure_class !== 'model' && failure_class !== 'tool') return false;
  return http_status === undefined ? failure_class === 'model' : http_status === 429 || http_status >= 500;
}
