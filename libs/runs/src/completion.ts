import type { AttemptResult, NewEvent } from '#libs/contracts';
import type { OpenRun } from './run';

export function completion(run_id: string, run: OpenRun, result: AttemptResult, budget_day?: string): NewEvent {
  const { runner, revision, attempt, trigger, slot, key, dry_run, dead_letter_id, event_position, traceparent } = run;
  const data = {
    run_id,
    runner,
    revision,
    attempt,
    trigger,
    slot,
    key,
    dry_run,
    dead_letter_id,
    event_position,
    budget_day,
    ...result,
  };
  return { type: 'runner.completed', subject: runner, traceparent, data };
}
