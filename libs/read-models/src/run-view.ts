import type {
  Attempt,
  AttemptResult,
  FailureClass,
  LoggedEvent,
  OutputSummary,
  Precondition,
  Run,
} from '#libs/contracts';
import { evolveSummary, isOutputFact } from '#libs/outputs';

const REFUSAL_CLASSES: Partial<Record<Precondition, FailureClass>> = {
  credential: 'tool',
  input_schema: 'tool',
  input_stale: 'state',
};

function admitted({ data, time }: LoggedEvent<'run.queued' | 'run.skipped' | 'run.refused' | 'run.observed'>): Run {
  return {
    run_id: data.run_id,
    runner: data.runner,
    revision: data.revision,
    status: 'queued',
    trigger: data.trigger,
    slot: data.slot,
    queued_at: time,
    started_at: null,
    ended_at: null,
    prompt_version: null,
    input_revision: null,
    produced: 0,
    tokens: 0,
    cost_usd: 0,
    failure_class: null,
    error: null,
    summary: null,
    dry_run: 'dry_run' in data ? data.dry_run : undefined,
    event_position: 'event_position' in data ? data.event_position : undefined,
    depth: 'depth' in data ? data.depth : undefined,
    attempts: [],
    tools_used: [],
    outputs: [],
  };
}

function evolve(run: Run | null, event: LoggedEvent): Run | null {
  const { time } = event;
  if (event.type === 'run.queued') return admitted(event);
  if (event.type === 'run.skipped')
    return { ...admitted(event), status: 'skipped', ended_at: time, error: event.data.reason };
  if (event.type === 'run.observed') return withAttempt(admitted(event), 1, 'external', time);
  if (!run) return event.type === 'run.refused' ? evolve(admitted(event), event) : null;
  switch (event.type) {
    case 'run.started': {
      const { attempt, executor, prompt_version, input_revision = null } = event.data;
      return { ...withAttempt(run, attempt, executor, time), prompt_version, input_revision };
    }
    case 'run.refused':
      return {
        ...run,
        status: 'refused',
        ended_at: time,
        error: event.data.reason,
        refused_by: event.data.precondition,
        failure_class: REFUSAL_CLASSES[event.data.precondition] ?? null,
      };
    case 'run.rated':
      return { ...run, rating: event.data.rating ?? undefined };
    case 'run.deduplicated':
      return { ...run, status: 'skipped', ended_at: time, error: event.data.reason };
    case 'run.requeued':
      return { ...afterAttempt(run, event.data, time), status: 'queued' };
    case 'runner.completed': {
      const { status, failure_class, error } = event.data;
      return { ...afterAttempt(run, event.data, time), status, ended_at: time, failure_class, error };
    }
    case 'run.cancelled':
      return { ...run, status: 'cancelled', ended_at: time, error: event.data.reason };
    case 'attempt.outlived': {
      const { attempt: number, status, exit_code, error } = event.data;
      const late_result = { status, exit_code, error };
      return {
        ...run,
        attempts: run.attempts.map((attempt) => (attempt.number === number ? { ...attempt, late_result } : attempt)),
      };
    }
    default:
      return run;
  }
}

function withAttempt(run: Run, number: number, executor: string, started_at: string): Run {
  const attempt: Attempt = {
    number,
    executor,
    status: 'running',
    started_at,
    ended_at: null,
    exit_code: null,
    error: null,
  };
  return { ...run, status: 'running', started_at: run.started_at ?? started_at, attempts: [...run.attempts, attempt] };
}

function sumOf(dollars: number, more: number): number {
  return Math.round((dollars + more) * 1e6) / 1e6;
}

/** A run's figures are the sums of its attempts'. */
function afterAttempt(run: Run, result: AttemptResult, ended_at: string): Run {
  const { status, exit_code, error } = result;
  return {
    ...run,
    produced: run.produced + result.produced,
    tokens: run.tokens + result.tokens,
    cost_usd: sumOf(run.cost_usd, result.cost_usd),
    ...(result.estimated_usd !== undefined && { estimated_usd: sumOf(run.estimated_usd ?? 0, result.estimated_usd) }),
    summary: result.summary ?? run.summary,
    tools_used: [...new Set([...run.tools_used, ...(result.tools_used ?? [])])],
    attempts: run.attempts.map((attempt) =>
      attempt.status === 'running' ? { ...attempt, status, ended_at, exit_code, error } : attempt,
    ),
  };
}

/** A run as the API shows it, from its events in order. */
export function runFrom(events: LoggedEvent[]): Run | null {
  const run = events.reduce(evolve, null);
  return run && { ...run, outputs: outputsIn(events) };
}

function outputsIn(events: LoggedEvent[]): OutputSummary[] {
  const outputs = new Map<string, OutputSummary>();
  for (const event of events) {
    const output = isOutputFact(event) && evolveSummary(outputs.get(event.data.output_id) ?? null, event);
    if (output) outputs.set(output.output_id, output);
  }
  return [...outputs.values()];
}
