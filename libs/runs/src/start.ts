import {
  NO_PROGRESS,
  type NewEvent,
  type Read,
  type RunnerDefinition,
  type Settings,
  type Unmet,
} from '#libs/contracts';
import { budgetsOf, whySpent } from './budget';
import { completion } from './completion';
import { FLAG_IS_SET, gateStream, observeFlag, whyKilled } from './gate';
import { keyStream } from './key';
import { passTurn } from './line';
import { runStream, type OpenRun } from './run';
import { readRevision } from './runbook';
import { nextSlot, parseSchedule } from './schedule';

const START_WITHIN_SECONDS = 3600;
const SHORTEST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 60_000;

/** What the executor saw outside the log. It stops looking at the first thing that is wrong. */
export interface Sightings {
  /** Whether the flag is tripped, or why it cannot be read. Absent: it has none, or it was not looked at. */
  flag?: boolean | Unmet;
  /** Credentials and input, which come before the budget. */
  unfit?: Unmet;
  unready?: Unmet;
  input_revision?: string;
  key?: string;
}

export interface StartAttempt {
  run_id: string;
  executor: string;
  prompt_version: string;
  sightings?: Sightings;
  /** Read beforehand: if every start were guarded by the settings, one conflict would repeat them all. */
  installationBudget?: Settings['budget'];
}

/** Whether anything outside the log has to be looked at before a run starts. */
export function looksOutside({
  kill_switch,
  credentials,
  input,
  state_store,
  health,
  idempotency_key,
}: RunnerDefinition): boolean {
  return (kill_switch ?? credentials ?? input ?? state_store ?? health?.readiness ?? idempotency_key) !== undefined;
}

/** Starts a ready run if its preconditions hold. Of the executors that are handed one run, only the first gets it. */
export function startAttempt(read: Read, command: StartAttempt, now: Date): NewEvent[] {
  const { run_id, sightings } = command;
  const run = read(runStream, run_id);
  if (run.phase !== 'ready') return [];
  const definition = readRevision(read, run);
  const tripped = sightings?.flag;
  const news = typeof tripped === 'boolean' && !run.dry_run ? observeFlag(read, { runner: run.runner, tripped }) : [];

  const unmet = firstUnmet(read, run, definition, command, now);
  if (unmet) {
    const recheck = unmet.precondition === 'not_ready' ? recheckAt(run, definition, now) : undefined;
    return [...news, ...(recheck ? [deferred(run_id, run, recheck, unmet.reason)] : refuse(read, run_id, run, unmet))];
  }
  const key = sightings?.key === undefined ? undefined : read(keyStream, `${run.runner}/${sightings.key}`);
  if (key?.succeeded_in && !run.force) return [...news, ...deduplicate(read, run_id, run, key.succeeded_in)];
  // Skipping now would lose the work if that run then failed.
  if (key?.holder)
    return [...news, deferred(run_id, run, now.getTime() + delayOf(run), `${key.holder} has its idempotency key`)];
  return [...news, started(run, command)];
}

export function started(run: OpenRun, { run_id, executor, prompt_version, sightings }: StartAttempt): NewEvent {
  const { runner, event_position, traceparent } = run;
  const key = run.dry_run ? undefined : sightings?.key;
  const data = {
    run_id,
    runner,
    attempt: run.attempt + 1,
    executor,
    prompt_version,
    input_revision: sightings?.input_revision,
    key,
    event_position,
  };
  return { type: 'run.started', subject: runner, traceparent, data };
}

/** In order: kill switch, freeze, credentials, input schema, input age, budget, readiness. */
export function firstUnmet(
  read: Read,
  run: OpenRun,
  definition: RunnerDefinition,
  { sightings = {}, installationBudget }: Pick<StartAttempt, 'sightings' | 'installationBudget'>,
  now: Date,
): Unmet | undefined {
  const gate = read(gateStream, run.runner);
  const { flag, unfit, unready } = sightings;
  const killed = flag === undefined ? whyKilled(gate) : (gate.killed.command ?? (flag === true ? FLAG_IS_SET : null));
  if (killed !== null) return { precondition: 'kill_switch', reason: killed };
  if (typeof flag === 'object') return flag;
  if (gate.frozen !== null)
    return { precondition: 'frozen', reason: `frozen until \`midwatch unfreeze ${run.runner}\`: ${gate.frozen}` };
  if (unfit) return unfit;
  const spent = whySpent(budgetsOf(read, run, definition, installationBudget, now));
  return spent === undefined ? unready : { precondition: 'budget', reason: spent };
}

function delayOf({ deferrals = 0 }: OpenRun): number {
  return Math.min(SHORTEST_DELAY_MS * 1.5 ** deferrals, LONGEST_DELAY_MS);
}

/** A scheduled run is rechecked until `start_within`, and leaves in time for the next slot. */
function recheckAt(run: OpenRun, definition: RunnerDefinition, now: Date): number | undefined {
  const { schedule, timezone, start_within = START_WITHIN_SECONDS } = definition;
  if (run.slot === null || schedule === undefined) return undefined;
  const slot = Date.parse(run.slot);
  const last = Math.min(
    slot + start_within * 1000,
    nextSlot(parseSchedule(schedule, timezone), slot) - SHORTEST_DELAY_MS,
  );
  return last - now.getTime() < SHORTEST_DELAY_MS ? undefined : Math.min(now.getTime() + delayOf(run), last);
}

function deferred(run_id: string, { runner, traceparent }: OpenRun, until: number, reason: string): NewEvent {
  return {
    type: 'run.deferred',
    subject: runner,
    traceparent,
    data: { run_id, runner, until: new Date(until).toISOString(), reason },
  };
}

function refuse(read: Read, run_id: string, run: OpenRun, unmet: Unmet): NewEvent[] {
  const { runner, revision, trigger, slot, dry_run, dead_letter_id, event_position, traceparent } = run;
  const data = { run_id, runner, revision, trigger, slot, dry_run, dead_letter_id, event_position, ...unmet };
  return endUnstarted(read, run_id, run, { type: 'run.refused', subject: runner, traceparent, data }, unmet.reason);
}

function deduplicate(read: Read, run_id: string, run: OpenRun, succeeded_in: string): NewEvent[] {
  const { runner, dead_letter_id, event_position, traceparent } = run;
  const reason = `its idempotency key succeeded in ${succeeded_in}`;
  const data = { run_id, runner, reason, succeeded_in, dead_letter_id, event_position };
  return endUnstarted(read, run_id, run, { type: 'run.deduplicated', subject: runner, traceparent, data }, reason);
}

/** A run that had an earlier attempt did start, so it completes, as that attempt ended. */
function endUnstarted(read: Read, run_id: string, run: OpenRun, event: NewEvent, reason: string): NewEvent[] {
  if (!run.last_failure) return [event, ...passTurn(read, run)];
  const { status, failure_class, error } = run.last_failure;
  const result = {
    ...NO_PROGRESS,
    status,
    exit_code: null,
    failure_class,
    error: `${error} (not tried again: ${reason})`,
  };
  return [completion(run_id, run, result), ...passTurn(read, run)];
}
