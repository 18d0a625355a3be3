import { messaging } from '#libs/bus';
import { WORK_STREAM, type AttemptResult } from '#libs/contracts';
import { isSampled, tracer, type Span } from '#libs/platform';
import type { Claim } from './claim';

/** From a run's arrival off the broker to the decision on it, which includes its preconditions. */
export function receiveSpan(runId: string, traceparent: string, since: number): Span | undefined {
  return tracer()?.child(`receive ${WORK_STREAM}`, traceparent, {
    kind: 'consumer',
    since,
    attributes: { ...messaging('receive', WORK_STREAM), 'midwatch.run.id': runId },
  });
}

export function attemptSpan({ runId, run, definition: { skill } }: Claim): Span | undefined {
  const agent = skill?.split('@')[0];
  return tracer()?.child(agent ? `invoke_agent ${agent}` : `attempt ${run.runner}`, run.traceparent, {
    attributes: {
      'midwatch.subject': run.runner,
      'midwatch.run.id': runId,
      'midwatch.run.attempt': run.attempt,
      'midwatch.run.trigger': run.trigger,
      'gen_ai.operation.name': agent && 'invoke_agent',
      'gen_ai.agent.name': agent,
    },
  });
}

export function endAttemptSpan(span: Span, { status, failure_class, exit_code, cost_usd }: AttemptResult): void {
  span.set({
    'midwatch.run.status': status,
    'midwatch.run.failure_class': failure_class,
    'midwatch.cost_usd': cost_usd,
    'process.exit.code': exit_code,
  });
  span.end(status === 'succeeded' || status === 'cancelled' ? undefined : status);
}

/**
 * What an attempt's programs and calls continue. With tracing off, a trace that Midwatch made up is kept from them:
 * it is marked as not sampled, which would silence a job that does its own tracing.
 */
export function contextOfAttempt(span: Span | undefined, { run: { traceparent } }: Claim): string | undefined {
  return span?.traceparent ?? (tracer() || isSampled(traceparent) ? traceparent : undefined);
}
