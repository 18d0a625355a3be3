import {
  INSTALLATION,
  TRIGGER_LIMITS,
  type EventData,
  type NewEvent,
  type Overlap,
  type Read,
  type Unmet,
} from '#libs/contracts';
import { stopRun } from './cancel';
import { hasRoomFor, lastInLine } from './line';
import { isOpen, runStream, type RunState } from './run';
import type { RunnerState } from './runner';

/** Each waiting run takes a round trip to find. Of a longer line, a new run replaces only the last so many. */
const MOST_REPLACED = 200;

/** A run that asks to be admitted. */
export type Candidate = Pick<
  EventData['run.queued'],
  | 'run_id'
  | 'trigger'
  | 'slot'
  | 'next_slot'
  | 'input'
  | 'request_hash'
  | 'by'
  | 'dry_run'
  | 'force'
  | 'dead_letter_id'
  | 'event_position'
  | 'depth'
>;

/** Applies an overlap rule to a new run. */
export function admit(read: Read, runner: RunnerState, candidate: Candidate, overlap: Overlap): NewEvent[] {
  // Before overlap, so that a run which may never start replaces none that may.
  const unmet = whyBarred(runner, candidate);
  if (unmet) return [refused(runner, candidate, unmet)];
  if (overlap === 'allow') return [queued(runner, candidate, false)];
  const last = lastInLine(read, runner.line);
  if (last === undefined) return [queued(runner, candidate, true)];
  if (overlap === 'skip') return [skipped(runner, candidate, `overlap: ${last} had not ended`)];
  if (overlap === 'replace') return replace(read, runner, candidate, last);
  if (!hasRoomFor(read, runner.line, 1)) return [skipped(runner, candidate, 'too many runs were waiting already')];
  return [queued(runner, candidate, true, last)];
}

function whyBarred(
  { manual_only }: RunnerState,
  { trigger, by = INSTALLATION, depth = 0 }: Candidate,
): Unmet | undefined {
  if (depth > TRIGGER_LIMITS.depth) {
    const reason = `it is more than ${TRIGGER_LIMITS.depth} levels below its root run. Look for a loop of chains and events`;
    return { precondition: 'too_deep', reason };
  }
  if (manual_only && trigger !== 'manual' && by === INSTALLATION)
    return { precondition: 'manual_only', reason: 'it has `autonomy: manual`, so only a person may start it' };
  return undefined;
}

function refused({ name: runner, revision }: RunnerState, candidate: Candidate, unmet: Unmet): NewEvent {
  const { input, force, ...admission } = candidate;
  return { type: 'run.refused', subject: runner, data: { runner, revision, ...admission, ...unmet } };
}

/** Cancels the line from its end to its head. */
function replace(read: Read, runner: RunnerState, candidate: Candidate, last: string): NewEvent[] {
  const reason = `replaced by ${candidate.run_id}`;
  const events: NewEvent[] = [];
  let behind: string | undefined = last;
  while (behind !== undefined && events.length < MOST_REPLACED) {
    const run: RunState = read(runStream, behind);
    if (!isOpen(run)) break;
    events.push(...stopRun(behind, { ...run, next: undefined }, reason));
    // A process takes time to die, and the new run must not start beside it.
    if (run.phase === 'running') break;
    behind = run.phase === 'waiting' ? run.behind : undefined;
  }
  return [...events, queued(runner, candidate, true, behind)];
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
  const { input, force, ...admission } = candidate;
  return { type: 'run.skipped', subject: runner, data: { runner, revision, reason, until, ...admission } };
}
