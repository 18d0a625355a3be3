import type { Claim } from './claim';

/** What a job is told of why it runs: the file `$MIDWATCH_CONTEXT` of a command, and a skill's first message. */
export interface Context {
  trigger: unknown;
  input: unknown;
  parent: unknown;
}

export function contextOf({ run, input }: Claim): Context {
  return { trigger: { type: run.trigger, slot: run.slot }, input: input ?? null, parent: null };
}
