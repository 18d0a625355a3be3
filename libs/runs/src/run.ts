import {
  NO_IDS,
  Refusal,
  type AttemptResult,
  type Fact,
  type Placement,
  type StreamKind,
  type Trigger,
} from '#libs/contracts';

/** What outlasts a run's end. */
interface Lasting {
  /** The attempts that were declared lost, and whose own result has not come. */
  lost?: number[];
  request_hash?: string;
  /** These two decide what its events may start, whenever they are matched. */
  depth?: number;
  dry_run?: true;
}

export interface OpenRun extends Lasting, Placement {
  /** `waiting` for its turn, `delayed` until a retry or a recheck, `ready` for an executor, or `running`. */
  phase: 'waiting' | 'delayed' | 'ready' | 'running';
  since: string;
  runner: string;
  revision: number;
  trigger: Trigger;
  slot: string | null;
  takes_turn: boolean;
  /** Its neighbours in its runner's line. */
  behind?: string;
  next?: string;
  traceparent: string;
  input?: unknown;
  force?: true;
  dead_letter_id?: string;
  event_position?: number;
  /** The idempotency key that its attempt holds. */
  key?: string;
  /** How often it was put off, and how often it was tried again after a failure. */
  deferrals?: number;
  retried?: number;
  /** What its earlier attempts cost, in micro-dollars, and how the last of them ended. */
  spent?: number;
  last_failure?: Pick<AttemptResult, 'status' | 'failure_class' | 'error'>;
  /** How many attempts have started. */
  attempt: number;
  executor?: string;
  /** Why it was asked to stop. */
  cancel?: string;
}

/** `observed` is a run of an external job that is under way. */
export type RunState =
  OpenRun | ({ phase: 'absent' } & Lasting) | ({ phase: 'observed' | 'ended'; runner: string } & Lasting);

export function isOpen(run: RunState): run is OpenRun {
  return 'pool' in run;
}

function idsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'run.queued':
      return event.data.behind === undefined ? [event.data.run_id] : [event.data.run_id, event.data.behind];
    case 'run.skipped':
    case 'run.observed':
    case 'run.refused':
    case 'run.deferred':
    case 'run.deduplicated':
    case 'run.released':
    case 'run.started':
    case 'run.requeued':
    case 'run.cancel_requested':
    case 'runner.completed':
    case 'attempt.outlived':
      return [event.data.run_id];
    case 'run.cancelled':
      return [event.data.run_id, event.data.behind, event.data.next].filter((id) => id !== undefined);
    default:
      return NO_IDS;
  }
}

function evolve(run: RunState, event: Fact, id: string): RunState {
  switch (event.type) {
    case 'run.queued':
      return id === event.data.run_id ? admitted(event) : relinked(run, { next: event.data.run_id });
    case 'run.observed':
      return { phase: 'observed', runner: event.subject };
    case 'run.deduplicated':
      return ended(run, event.subject, run.lost);
    case 'run.refused':
    case 'run.skipped':
      return ended(isOpen(run) ? run : event.data, event.subject, run.lost);
    case 'run.cancelled': {
      const { run_id, behind, next } = event.data;
      return id === run_id ? ended(run, event.subject, run.lost) : relinked(run, id === behind ? { next } : { behind });
    }
    case 'runner.completed':
      return ended(run, event.subject, event.data.status === 'lost' ? withLost(run, event.data.attempt) : run.lost);
    case 'attempt.outlived':
      return { ...run, lost: run.lost?.filter((attempt) => attempt !== event.data.attempt) };
    default:
      return isOpen(run) ? evolveOpen(run, event) : run;
  }
}

function admitted({ data, time: since, traceparent }: Fact<'run.queued'>): OpenRun {
  const { runner, revision, trigger, slot, pool, lane, takes_turn, behind } = data;
  const { input, request_hash, dry_run, force, dead_letter_id, event_position, depth } = data;
  const phase = behind === undefined ? 'ready' : 'waiting';
  return {
    phase,
    since,
    runner,
    revision,
    trigger,
    slot,
    pool,
    lane,
    takes_turn,
    traceparent,
    attempt: 0,
    behind,
    input,
    request_hash,
    dry_run,
    force,
    dead_letter_id,
    event_position,
    depth,
    executor: undefined,
    key: undefined,
    next: undefined,
  };
}

function requeued(run: OpenRun, { data, time: since }: Fact<'run.requeued'>): OpenRun {
  const { status, failure_class, error, attempt, until, cost_usd } = data;
  return {
    ...run,
    phase: until === undefined ? 'ready' : 'delayed',
    since,
    key: undefined,
    spent: (run.spent ?? 0) + Math.round(cost_usd * 1e6),
    last_failure: { status, failure_class, error },
    ...(status === 'lost' ? { lost: withLost(run, attempt) } : { retried: (run.retried ?? 0) + 1 }),
  };
}

function evolveOpen(run: OpenRun, event: Fact): OpenRun {
  switch (event.type) {
    case 'run.released':
      return { ...run, phase: 'ready', since: event.time };
    case 'run.started':
      return changed(run, {
        phase: 'running',
        since: event.time,
        attempt: event.data.attempt,
        executor: event.data.executor,
        key: event.data.key,
      });
    case 'run.requeued':
      return requeued(run, event);
    case 'run.deferred':
      return { ...run, phase: 'delayed', deferrals: (run.deferrals ?? 0) + 1 };
    case 'run.cancel_requested':
      return { ...run, cancel: event.data.reason };
    default:
      return run;
  }
}

/**
 * For the changes that every run goes through. In V8 a spread is much the quickest copy, but the slowest if a key is then
 * added. A run that was admitted in this process has all the keys, and one that was parsed lacks the undefined ones.
 */
function changed<Run extends RunState>(run: Run, changes: Partial<Run>): Run {
  return 'executor' in run ? Object.assign({ ...run }, changes) : Object.assign({}, run, changes);
}

function relinked(run: RunState, links: Pick<OpenRun, 'behind' | 'next'>): RunState {
  return isOpen(run) ? changed<OpenRun>(run, links) : run;
}

function ended({ request_hash, depth, dry_run }: Lasting, runner: string, lost: number[] | undefined): RunState {
  return { phase: 'ended', runner, lost, request_hash, depth, dry_run };
}

function withLost(run: RunState, attempt: number): number[] {
  return [...(run.lost ?? []), attempt];
}

export const runStream: StreamKind<RunState> = {
  name: 'run',
  initial: { phase: 'absent' },
  idsOf,
  evolve,
  // The timer is what lets a sweep find the runs that the broker has lost.
  dueAt: (run) => (run.phase === 'ready' ? run.since : null),
  leasedAttempt: (run) => (run.phase === 'running' ? run.attempt : null),
  isWorthCaching: (run) => run.phase === 'running' || (isOpen(run) && run.takes_turn && run.next === undefined),
};

export function noSuchRun(id: string): Refusal {
  return new Refusal('not_found', `There is no run ${JSON.stringify(id)}. \`midwatch runs\` lists them.`);
}
