import { LIMITS, type EventData, type NewEvent, type Overlap, type Read } from '#libs/contracts';
import { stopRun } from './cancel';
import { waitingRuns } from './line';
import { isOpen, runStream } from './run';
import type { RunnerState } from './runner';

/** A run that asks to be admitted. */
export type Candidate = Pick<
  EventData['run.queued'],
  'run_id' | 'trigger' | 'slot' | 'next_slot' | 'input' | 'request_hash' | 'by'
>;

/** Applies an overlap rule to a new run. */
export function admit(read: Read, runner: RunnerState, candidate: Candidate, overlap: Overlap): NewEvent[] {
  const { holder, last, waiting } = runner.line;
  if (overlap === 'allow') return [queued(runner, candidate, false)];
  if (holder === null) return [queued(runner, candidate, true)];
  if (overlap === 'skip') return [skipped(runner, candidate, `overlap: ${holder} had not ended`)];
  if (overlap === 'replace') return replace(read, runner, candidate, holder);
  if (waiting >= LIMITS.waitingRunsPerRunner)
    return [skipped(runner, candidate, `${waiting} runs were waiting already`)];
  return [queued(runner, candidate, true, last ?? holder)];
}

function replace(read: Read, runner: RunnerState, candidate: Candidate, holderId: string): NewEvent[] {
  const reason = `replaced by ${candidate.run_id}`;
  const events = [...waitingRuns(read, runner.line)].flatMap(([id, run]) => stopRun(id, run, reason));
  const holder = read(runStream, holderId);
  if (isOpen(holder)) events.push(...stopRun(holderId, holder, reason));
  // A process takes time to die, and the new run must not start beside it.
  return [...events, queued(runner, candidate, true, holder.phase === 'running' ? holderId : undefined)];
}

// The spread comes last: V8 takes forty times as long to add keys after one.
function queued(state: RunnerState, candidate: Candidate, takes_turn: boolean, behind?: string): NewEvent {
  const { name: runner, revision, pool, lane } = state;
  return {
    type: 'run.queued',
    subject: runner,
    data: { runner, revision, pool, lane, takes_turn, behind, ...candidate },
  };
}

export function skipped(state: RunnerState, candidate: Candidate, reason: string, until?: string): NewEvent {
  const { name: runner, revision } = state;
  const { input, ...admission } = candidate;
  return { type: 'run.skipped', subject: runner, data: { runner, revision, reason, until, ...admission } };
}
