import {
  LIMITS,
  NAME,
  NO_IDS,
  Refusal,
  type CatchUp,
  type Fact,
  type NewEvent,
  type Overlap,
  type Placement,
  type Read,
  type RunnerDefinition,
  type StreamKind,
} from '#libs/contracts';

/**
 * The runs that must not overlap. Each names its neighbours, and only the end of the line is here. So the snapshot
 * stays small, and a run that ends never conflicts with one that is being admitted to a long line.
 */
export interface Line {
  /** The newest run. While it has not ended, the runner is busy. */
  last: string | null;
  /** A run that stands for the line's length: when it still waits after so many more have joined, the line is full. */
  mark: string | null;
  sinceMark: number;
}

/** What admission needs to know of a runner. */
export interface RunnerState extends Placement {
  name: string;
  status: 'absent' | 'active' | 'paused';
  /** When it was created, resumed, revived or unfrozen. Nothing was expected of it before. */
  active_since: string;
  /** Something else starts it, so it has no slots here. */
  external: boolean;
  /** Set under `autonomy: manual`. */
  manual_only?: true;
  revision: number;
  schedule: string | null;
  timezone: string;
  catch_up: CatchUp;
  overlap: Overlap | null;
  /** The first slot that has neither a run nor a record of being skipped. */
  next_slot: string | null;
  last_slot: string | null;
  line: Line;
}

const EMPTY_LINE: Line = { last: null, mark: null, sinceMark: 0 };

const initial: RunnerState = {
  name: '',
  status: 'absent',
  active_since: '',
  external: false,
  revision: 0,
  schedule: null,
  timezone: 'UTC',
  catch_up: 'latest',
  overlap: null,
  pool: 'default',
  lane: 'command',
  next_slot: null,
  last_slot: null,
  line: EMPTY_LINE,
};

function idsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'runner.saved':
    case 'runner.removed':
    case 'runner.paused':
    case 'runner.resumed':
    case 'runner.revived':
    case 'runner.unfrozen':
      return [event.subject];
    case 'run.skipped':
      return event.data.trigger !== 'cron' ? NO_IDS : [event.subject];
    case 'run.refused':
      return event.data.next_slot === undefined ? NO_IDS : [event.subject];
    // Runs that may overlap stay out of this stream, so that they never conflict with each other.
    case 'run.queued':
      return event.data.takes_turn || event.data.slot !== null ? [event.subject] : NO_IDS;
    case 'run.cancelled':
      return event.data.behind !== undefined && event.data.next === undefined ? [event.subject] : NO_IDS;
    default:
      return NO_IDS;
  }
}

/** The schedule by which Midwatch itself starts it. */
export function ownSchedule({ schedule, external }: RunnerDefinition): string | null {
  return external ? null : (schedule ?? null);
}

export function evolveRunner(state: RunnerState, event: NewEvent & { time?: string }): RunnerState {
  const { time = state.active_since } = event;
  switch (event.type) {
    case 'runner.saved': {
      const { runner, revision, definition, next_slot } = event.data;
      const { timezone, catch_up, overlap = null, pool, external = false } = definition;
      const schedule = ownSchedule(definition);
      const active_since = state.status === 'absent' ? time : state.active_since;
      const status = state.status === 'paused' ? 'paused' : 'active';
      const lane = definition.builtin ? 'builtin' : 'command';
      return {
        ...state,
        name: runner,
        status,
        active_since,
        external,
        manual_only: definition.autonomy === 'manual' || undefined,
        revision,
        schedule,
        timezone,
        catch_up,
        overlap,
        pool,
        lane,
        next_slot,
      };
    }
    case 'runner.removed':
      return { ...state, status: 'absent', next_slot: null };
    case 'runner.paused':
      return { ...state, status: 'paused', next_slot: null };
    case 'runner.resumed':
      return { ...state, status: 'active', active_since: time, next_slot: event.data.next_slot };
    case 'runner.revived':
    case 'runner.unfrozen':
      return { ...state, active_since: time };
    case 'run.queued':
    case 'run.refused':
    case 'run.skipped': {
      const { slot, next_slot = null } = event.data;
      const line =
        event.type === 'run.queued' && event.data.takes_turn ? joined(state.line, event.data.run_id) : state.line;
      return slot === null ? { ...state, line } : { ...state, line, last_slot: slot, next_slot };
    }
    case 'run.cancelled':
      return { ...state, line: { ...state.line, last: event.data.behind ?? null } };
    default:
      return state;
  }
}

function joined({ mark, sinceMark }: Line, last: string): Line {
  const moves = mark === null || sinceMark + 1 >= LIMITS.waitingRunsPerRunner;
  return moves ? { last, mark: last, sinceMark: 0 } : { last, mark, sinceMark: sinceMark + 1 };
}

export const runnerStream: StreamKind<RunnerState> = {
  name: 'runner',
  initial,
  idsOf,
  evolve: evolveRunner,
  dueAt: (state) => state.next_slot,
};

export function noSuchRunner(name: string): Refusal {
  return new Refusal('not_found', `There is no runner named ${JSON.stringify(name)}. \`midwatch status\` lists them.`);
}

export function readRunner(read: Read, name: string): RunnerState {
  const runner = NAME.test(name) ? read(runnerStream, name) : initial;
  if (runner.status === 'absent') throw noSuchRunner(name);
  return runner;
}
