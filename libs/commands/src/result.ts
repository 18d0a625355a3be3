import { cut, LIMITS, storable, type AttemptResult, type Progress } from '#libs/contracts';
import type { Ending, Failure } from './protocol';

/** Joins how the process ended with what it reported. */
export function resultOf(ending: Ending, progress: Progress, failure: Failure | null): AttemptResult {
  const { status, error, failure_class } = verdict(ending, failure);
  const { http_status, credential } = failure ?? {};
  return {
    ...progress,
    http_status,
    credential,
    status,
    exit_code: ending.exitCode,
    failure_class,
    error: error === null ? null : cut(storable(error), LIMITS.textChars),
  };
}

function verdict(
  { status, error }: Ending,
  failure: Failure | null,
): Pick<AttemptResult, 'status' | 'error' | 'failure_class'> {
  if (failure && (status === 'succeeded' || status === 'failed')) {
    return { status: 'failed', failure_class: failure.class, error: failure.message };
  }
  const both = failure ? `${failure.message} (then ${error})` : error;
  // Damaged state needs a person, however the attempt ended.
  if (failure?.class === 'state') return { status, failure_class: 'state', error: both };
  return { status, failure_class: status === 'succeeded' || status === 'cancelled' ? null : 'unknown', error: both };
}
