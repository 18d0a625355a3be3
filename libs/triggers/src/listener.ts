import { isDeepStrictEqual } from 'node:util';
import { NO_IDS, type EventData, type LoggedEvent, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { runnerStream } from '#libs/runs';

/**
 * A runner's triggers and chains as the matcher knows them. It follows the matcher's place in the log, not the head,
 * so an event meets exactly the triggers that were saved before it, however late it is matched.
 */
export type Listener = EventData['trigger.changed'];

export const LISTENER_CHANGES = ['runner.saved', 'runner.paused', 'runner.resumed', 'runner.removed'] as const;
export type ListenerChange = LoggedEvent<(typeof LISTENER_CHANGES)[number]>;

export const listenerStream: StreamKind<Listener | null> = {
  name: 'listener',
  initial: null,
  idsOf: (event) => (event.type === 'trigger.changed' ? [event.subject] : NO_IDS),
  evolve: (listener, event) => (event.type === 'trigger.changed' ? event.data : listener),
};

export function hasTriggers({ on, chain }: Pick<Listener, 'on' | 'chain'>): boolean {
  return on.length > 0 || Boolean(chain.on_complete?.length) || Boolean(chain.on_error?.length);
}

export function triggersIn({ data: { definition } }: LoggedEvent<'runner.saved'>): Pick<Listener, 'on' | 'chain'> {
  return { on: definition.on ?? [], chain: definition.chain ?? {} };
}

/** Records what a change to a runner means for the events after it. */
export function followRunner(read: Read, event: ListenerChange): NewEvent[] {
  const { subject: runner, position } = event;
  const listener = read(listenerStream, runner);
  if (listener && listener.position >= position) return [];
  const before = listener && hasTriggers(listener) ? listener : undefined;
  let after: Listener | undefined;
  if (event.type === 'runner.saved') {
    const triggers = triggersIn(event);
    if (!before && !hasTriggers(triggers)) return [];
    after = { runner, position, ...triggers, paused: before?.paused ?? read(runnerStream, runner).status === 'paused' };
  } else if (event.type === 'runner.removed') after = before && { runner, position, on: [], chain: {}, paused: false };
  else after = before && { ...before, position, paused: event.type === 'runner.paused' };
  if (!after || isDeepStrictEqual({ ...before, position }, after)) return [];
  return [{ type: 'trigger.changed', subject: runner, data: after }];
}
