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
