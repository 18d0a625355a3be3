import { derivedId, type AttemptResult, type DeadItem, type NewEvent, type Progress, type Read } from '#libs/contracts';
import { passTurn } from './line';
import { runStream, type OpenRun } from './run';
import { readRevision } from './runbook';

/** With `retry_lost`, a run that takes its executor down each time must still come to an end. */
const MOST_ATTEMPTS = 4;

export interface StartAttempt {
  run_id: string;
  executor: string;
  prompt_version: string;
}

export interface EndAttempt {
  run_id: string;
  attempt: number;
  result: AttemptResult;
  deadItems?: DeadItem[];
  /** The executor's offer to start this run, if the turn passes to it. That saves it the trip through the broker. */
  successor?: StartAttempt;
}

export interface LoseAttempt {
  run_id: string;
  attempt: number;
  progress: Progress;
}

/** Of the executors that are handed one run, only the first gets it. */
export function startAttempt(read: Read, { run_id, executor, prompt_version }: StartAttempt): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase !== 'ready') return [];
  const { runner, traceparent } = run;
  const data = { run_id, runner, attempt: run.attempt + 1, executor, prompt_version };
  return [{ type: 'run.started', subject: runner, traceparent, data }];
}

/** An executor's result. The attempt's number fences it: one that was declared lost leaves evidence and no more. */
export function endAttempt(read: Read, { run_id, attempt, result, deadItems = [], successor }: EndAttempt): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase === 'running' && run.attempt === attempt) {
    return [
      ...deadItems.map((item, index) => deadLetter(run_id, run, item, index)),
      ...end(read, run_id, run, result).map((event) => handOver(event, successor)),
    ];
  }
  if (run.phase === 'absent' || result.status === 'lost' || !run.lost?.includes(attempt)) return [];
  return [{ type: 'attempt.outlived', subject: run.runner, data: { run_id, runner: run.runner, attempt, ...result } }];
}

function handOver(event: NewEvent, successor: StartAttempt | undefined): NewEvent {
  if (event.type !== 'run.released' || event.data.run_id !== successor?.run_id) return event;
  const { subject, traceparent, data } = event;
  return {
    type: 'run.started',
    subject,
    traceparent,
    data: { runner: data.runner, attempt: 1, ...successor },
  };
}

export function loseAttempt(read: Read, { run_id, attempt, progress }: LoseAttempt): NewEvent[] {
  const run = read(runStream, run_id);
  if (run.phase !== 'running' || run.attempt !== attempt) return [];
  return end(read, run_id, run, lostResult(progress, `its executor (${run.executor}) stopped renewing the lease`));
}

export function lostResult({ produced, tokens, cost_usd, summary }: Progress, error: string): AttemptResult {
  return { produced, tokens, cost_usd, summary, status: 'lost', exit_code: null, failure_class: 'unknown', error };
}

function end(read: Read, run_id: string, run: OpenRun, result: AttemptResult): NewEvent[] {
  if (result.status === 'lost' && mayRunAgain(read, run, result)) {
    const { runner, pool, lane, attempt, traceparent } = run;
    return [
      { type: 'run.requeued', subject: runner, traceparent, data: { run_id, runner, pool, lane, attempt, ...result } },
    ];
  }
  const cancelled = result.status === 'cancelled' && result.failure_class === null && run.cancel !== undefined;
  return [
    completion(run_id, run, cancelled ? { ...result, error: run.cancel ?? null } : result),
    ...passTurn(read, run),
  ];
}

function mayRunAgain(read: Read, run: OpenRun, result: AttemptResult): boolean {
  if (run.cancel !== undefined || run.attempt >= MOST_ATTEMPTS || result.failure_class === 'state') return false;
  return readRevision(read, run).retry_lost;
}

export function completion(run_id: string, run: OpenRun, result: AttemptResult): NewEvent {
  const { runner, revision, attempt, trigger, slot, traceparent } = run;
  const data = { run_id, runner, revision, attempt, trigger, slot, ...result };
  return { type: 'runner.completed', subject: runner, traceparent, data };
}

function deadLetter(
  run_id: string,
  { runner, attempt, traceparent }: OpenRun,
  dead: DeadItem,
  index: number,
): NewEvent {
  const dead_letter_id = derivedId('dead', run_id, attempt, index);
  const data = { dead_letter_id, kind: 'item', run_id, runner, item: dead.item, reason: dead.reason } as const;
  return { type: 'dead_letter.recorded', subject: runner, traceparent, data };
}
