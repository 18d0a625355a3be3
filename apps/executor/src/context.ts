import type { CommandAttempt } from '#libs/commands';
import type { Trigger } from '#libs/contracts';
import type { Cause, Parent } from './cause';
import type { Claim } from './claim';

/** What a job is told of why it runs: the file `$MIDWATCH_CONTEXT` of a command, and a skill's first message. */
export interface Context {
  trigger: { type: Trigger; slot: string | null; event?: Cause['event'] };
  input: unknown;
  parent: Parent | null;
}

export function contextOf({ run, input, cause }: Claim): Context {
  const trigger = { type: run.trigger, slot: run.slot };
  return {
    trigger: run.trigger === 'event' ? { ...trigger, event: cause?.event } : trigger,
    input: input ?? null,
    parent: cause?.parent ?? null,
  };
}

/** What every program of an attempt is told of it, whether it is the entrypoint or a skill's tool. */
export function lineageOf(
  claim: Claim,
): Omit<CommandAttempt, 'secrets' | 'alsoMask' | 'leaseLeftMs' | 'onOutput' | 'onProgress'> {
  const { runId, run, definition, promptVersion, idempotencyKey, traceparent } = claim;
  const context = contextOf(claim);
  return {
    definition,
    runId,
    attempt: run.attempt,
    promptVersion,
    idempotencyKey,
    dryRun: run.dry_run,
    traceparent,
    context,
  };
}
