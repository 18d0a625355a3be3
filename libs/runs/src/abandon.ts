import type { LeasedProgress, NewEvent, Read } from '#libs/contracts';
import { lostResult } from './attempts';
import { chargeAttempt } from './budget';
import { completion } from './completion';
import { freezeRunner } from './gate';
import { isOpen, runStream } from './run';
import { readRevision } from './runbook';

interface AbandonRun {
  run_id: string;
  progress: LeasedProgress;
  why: string;
}

/** Ends a run as lost, whether or not it had started. It is not retried and passes no turn, so its line must end too. */
export function abandonRun(read: Read, { run_id, progress, why }: AbandonRun, now: Date): NewEvent[] {
  const run = read(runStream, run_id);
  if (!isOpen(run)) return [];
  const reported = lostResult(progress, why);
  if (run.phase !== 'running') return [completion(run_id, run, reported)];

  const definition = readRevision(read, run);
  const { settled, thresholds, result, budget_day } = chargeAttempt(read, { run_id, run, definition, reported }, now);
  const damaged = result.failure_class === 'state' && !run.dry_run;
  const freeze = damaged ? freezeRunner(read, { runner: run.runner, symptom: result.error ?? why, run_id }) : [];
  return [...settled, completion(run_id, run, result, budget_day), ...freeze, ...thresholds];
}
