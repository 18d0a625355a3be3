import type { Attempt, AttemptResult, LoggedEvent, Run } from '#libs/contracts';

function admitted({ data, time }: LoggedEvent<'run.queued' | 'run.skipped'>): Run {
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
  if (!run) return null;
  switch (event.type) {
    case 'run.started': {
      const { attempt: number, executor, prompt_version } = event.data;
      const attempt: Attempt = {
        number,
        executor,
        status: 'running',
        started_at: time,
        ended_at: null,
        exit_code: null,
        error: null,
      };
      return {
        ...run,
        status: 'running',
        started_at: run.started_at ?? time,
        prompt_version,
        attempts: [...run.attempts, attempt],
      };
    }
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

/** A run's figures are the sums of its attempts'. */
function afterAttempt(run: Run, result: AttemptResult, ended_at: string): Run {
  const { status, exit_code, error } = result;
  return {
    ...run,
    produced: run.produced + result.produced,
    tokens: run.tokens + result.tokens,
    cost_usd: Math.round((run.cost_usd + result.cost_usd) * 1e6) / 1e6,
    summary: result.summary ?? run.summary,
    attempts: run.attempts.map((attempt) =>
      attempt.status === 'running' ? { ...attempt, status, ended_at, exit_code, error } : attempt,
    ),
  };
}

/** A run as the API shows it, from its events in order. */
export function runFrom(events: LoggedEvent[]): Run | null {
  return events.reduce(evolve, null);
}
