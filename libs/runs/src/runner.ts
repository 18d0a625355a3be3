import {
  NAME,
  NO_IDS,
  Refusal,
  type CatchUp,
  type Fact,
  type NewEvent,
  type Overlap,
  type Placement,
  type Read,
  type StreamKind,
} from '#libs/contracts';

/**
 * The runs that must not overlap. Only its ends are here, and each run names the one behind it, so the snapshot stays
 * small however long the line gets.
 */
export interface Line {
  /** The run whose turn it is. */
  holder: string | null;
  first: string | null;
  last: string | null;
  waiting: number;
}

/** What admission needs to know of a runner. */
export interface RunnerState extends Placement {
  name: string;
  status: 'absent' | 'active' | 'paused';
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

const EMPTY_LINE: Line = { holder: null, first: null, last: null, waiting: 0 };

const initial: RunnerState = {
  name: '',
  status: 'absent',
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
    case 'run.released':
      return [event.subject];
    case 'run.skipped':
      return event.data.slot === null ? NO_IDS : [event.subject];
    // Runs that may overlap stay out of this stream, so that they never conflict with each other.
    case 'run.queued':
      return event.data.takes_turn || event.data.slot !== null ? [event.subject] : NO_IDS;
    case 'runner.completed':
    case 'run.cancelled':
      return event.data.takes_turn ? [event.subject] : NO_IDS;
    default:
      return NO_IDS;
  }
}

export function evolveRunner(state: RunnerState, event: NewEvent): RunnerState {
  switch (event.type) {
    case 'runner.saved': {
      const { runner, revision, definition, next_slot } = event.data;
      const { schedule = null, timezone, catch_up, overlap = null, pool } = definition;
      const status = state.status === 'paused' ? 'paused' : 'active';
      const lane = definition.builtin ? 'builtin' : 'command';
      return { ...state, name: runner, status, revision, schedule, timezone, catch_up, overlap, pool, lane, next_slot };
    }
    case 'runner.removed':
      return { ...state, status: 'absent', next_slot: null };
    case 'runner.paused':
      return { ...state, status: 'paused', next_slot: null };
    case 'runner.resumed':
      return { ...state, status: 'active', next_slot: event.data.next_slot };
    case 'run.queued':
    case 'run.skipped': {
      const { slot, next_slot = null } = event.data;
      const line = evolveLine(state.line, event);
      return slot === null ? { ...state, line } : { ...state, line, last_slot: slot, next_slot };
    }
    default:
      return { ...state, line: evolveLine(state.line, event) };
  }
}

function evolveLine(line: Line, event: NewEvent): Line {
  switch (event.type) {
    case 'run.queued': {
      const { run_id, takes_turn, behind } = event.data;
      if (!takes_turn) return line;
      if (behind === undefined) return { holder: run_id, first: null, last: run_id, waiting: 0 };
      return { ...line, first: line.waiting === 0 ? run_id : line.first, last: run_id, waiting: line.waiting + 1 };
    }
    case 'run.released':
      return { ...line, holder: event.data.run_id, first: event.data.next, waiting: line.waiting - 1 };
    case 'runner.completed':
    case 'run.cancelled':
      return line.holder === event.data.run_id ? { ...line, holder: null } : { ...line, waiting: line.waiting - 1 };
    default:
      return line;
  }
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
