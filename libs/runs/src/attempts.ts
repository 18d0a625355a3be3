import { type AttemptResult, type DeadItem, type LeasedProgress, type NewEvent, type Read } from '#libs/contracts';
import { chargeAttempt } from './budget';
import { completion } from './completion';
import { deadLetters } from './dead-items';
import { freezeRunner, gateStream, whyKilled } from './gate';
import { passTurn } from './line';
import { retryDelay } from './retries';
import { runStream, type OpenRun } from './run';
import { readRevision } from './runbook';
import { firstUnmet, looksOutside, started, type StartAttempt } from './start';

export interface EndAttempt {
  run_id: string;
  attempt: number;
  result: AttemptResult;
  deadItems?: DeadItem[];
  /** The log forgets this once the run has ended, and a late result still needs it. */
  dry_run?: true;
  /** The executor's offer to start this run, if the turn passes to it. That saves it the trip through the broker. */
  successor?: StartAttempt;
}

interface LoseAttempt {
  run_id: string;
  attempt: number;
  progress: LeasedProgress;
}

/** An executor's result. The attempt's number fences it: one that was declared lost leaves evidence, and a freeze if it found damage. */
export function endAttempt(
  read: Read,
  { run_id, attempt, result, deadItems = [], dry_run, successor }: EndAttempt,
  now: Date,
): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase === 'running' && run.attempt === attempt) {
    const events = end(read, run_id, run, result, now);
    // Spend or a freeze is not in the streams yet, and the next run's preconditions would miss it.
    const changesNothing = result.cost_usd === 0 && result.failure_class !== 'state';

    const letters = run.dry_run ? [] : deadLetters(read, run_id, run, result, deadItems);
    return [
      ...letters,
      ...(successor && changesNothing ? events.map((event) => handOver(read, event, successor, now)) : events),
    ];
  }
  if (run.phase === 'absent' || result.status === 'lost' || !run.lost?.includes(attempt)) return [];
  const { runner } = run;
  const damaged = result.failure_class === 'state' && !dry_run;
  return [
    { type: 'attempt.outlived', subject: runner, data: { run_id, runner, attempt, ...result } },
    ...(damaged ? freezeRunner(read, { runner, symptom: result.error ?? 'a state error', run_id }) : []),
  ];
}

function handOver(read: Read, event: NewEvent, successor: StartAttempt, now: Date): NewEvent {
  if (event.type !== 'run.released' || event.data.run_id !== successor.run_id) return event;
  const next = read(runStream, successor.run_id) as OpenRun;
  const definition = readRevision(read, next);
  return looksOutside(definition) || firstUnmet(read, next, definition, successor, now)
    ? event
    : started(next, successor);
}

export function loseAttempt(read: Read, { run_id, attempt, progress }: LoseAttempt, now: Date): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase !== 'running' || run.attempt !== attempt) return [];
  return end(read, run_id, run, lostResult(progress, `its executor (${run.executor}) stopped renewing the lease`), now);
}

/** Damaged state needs a person, whatever became of the attempt that found it. */
export function lostResult(
  { produced, tokens, cost_usd, summary, damage }: LeasedProgress,
  why: string,
): AttemptResult {
  const [failure_class, error] =
    damage === undefined ? (['unknown', why] as const) : (['state', `${damage} (then ${why})`] as const);
  return { produced, tokens, cost_usd, summary, status: 'lost', exit_code: null, failure_class, error };
}

function end(read: Read, run_id: string, run: OpenRun, reported: AttemptResult, now: Date): NewEvent[] {
  // An attempt that succeeded has closed its meter, so with no usage there is nothing to count and nothing open.
  if (reported.status === 'succeeded' && reported.cost_usd === 0 && reported.tokens === 0)
    return [completion(run_id, run, reported), ...passTurn(read, run)];

  const { runner, pool, lane, attempt, key, traceparent } = run;
  const definition = readRevision(read, run);
  const charge = chargeAttempt(read, { run_id, run, definition, reported }, now);
  const { settled, thresholds, spent, budget_day } = charge;
  const result =
    reported.status === 'cancelled' && reported.failure_class === null
      ? stopped(read, run, charge.result, spent)
      : charge.result;

  const delay = spent === undefined ? retryDelay(run, definition, result) : undefined;
  if (delay !== undefined) {
    const until = delay === 0 ? undefined : new Date(now.getTime() + delay).toISOString();
    const data = { run_id, runner, pool, lane, attempt, key, budget_day, until, ...result };
    return [...settled, { type: 'run.requeued', subject: runner, traceparent, data }, ...thresholds];
  }
  const damaged = result.failure_class === 'state' && !run.dry_run;
  const freeze = damaged ? freezeRunner(read, { runner, symptom: result.error ?? 'a state error', run_id }) : [];
  const consequences = [...freeze, ...thresholds].map((event) => ({ traceparent, ...event }));
  return [...settled, completion(run_id, run, result, budget_day), ...consequences, ...passTurn(read, run)];
}

/** An executor only knows that it stopped an attempt. The log knows why. */
function stopped(read: Read, run: OpenRun, result: AttemptResult, spent: string | undefined): AttemptResult {
  const asked = run.cancel ?? whyKilled(read(gateStream, run.runner));
  if (asked !== null) return { ...result, status: 'cancelled', error: asked };
  return spent === undefined ? result : { ...result, status: 'failed', error: spent };
}
