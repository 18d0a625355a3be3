import { NO_PROGRESS, Refusal, type NewEvent, type Read } from '#libs/contracts';
import { completion } from './completion';
import { passTurn } from './line';
import { isOpen, noSuchRun, runStream, type OpenRun } from './run';

export function cancelRun(read: Read, { run_id, by }: { run_id: string; by: string }): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase === 'absent') throw noSuchRun(run_id);
  if (run.phase === 'observed')
    throw new Refusal('conflict', `Midwatch only watches ${run_id}. Stop it where it runs.`);
  if (!isOpen(run)) throw new Refusal('conflict', `${run_id} has ended already.`);
  const events = stopRun(run_id, run, `cancelled by ${by}`);
  return run.phase === 'running' ? events : [...events, ...passTurn(read, run)];
}

/** Ends a run that no executor has, or asks the executor that has it. */
export function stopRun(run_id: string, run: OpenRun, reason: string): NewEvent[] {
  const { runner, dead_letter_id, event_position, traceparent } = run;
  if (run.phase === 'running') {
    if (run.cancel !== undefined) return [];
    return [{ type: 'run.cancel_requested', subject: runner, traceparent, data: { run_id, runner, reason } }];
  }
  if (run.attempt > 0) {
    const result = {
      ...NO_PROGRESS,
      status: 'cancelled',
      exit_code: null,
      failure_class: null,
      error: reason,
    } as const;
    return [completion(run_id, run, result)];
  }
  const neighbours = run.phase === 'waiting' ? { behind: run.behind, next: run.next } : {};
  return [
    {
      type: 'run.cancelled',
      subject: runner,
      traceparent,
      data: { run_id, runner, reason, dead_letter_id, event_position, ...neighbours },
    },
  ];
}
