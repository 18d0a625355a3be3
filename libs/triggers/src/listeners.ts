import type { EndStatus, LoggedEvent, StartedRun } from '#libs/contracts';
import { passes } from './filter';
import { hasTriggers, type Listener } from './listener';

export type Match = Pick<StartedRun, 'runner' | 'trigger'>;

/** These record the matching itself, and belong to no run, so a trigger on one would loop with no depth to stop it. */
const UNMATCHED = /^(event|trigger)\./;
const CHAIN_AFTER: Partial<Record<EndStatus, keyof Listener['chain']>> = {
  succeeded: 'on_complete',
  failed: 'on_error',
  timed_out: 'on_error',
  lost: 'on_error',
};

/** Every listener, indexed so that an event that none wants is passed over on its type and subject alone. */
export class Listeners {
  private readonly byRunner = new Map<string, Listener>();
  private readonly byType = new Map<string, Set<Listener>>();

  get isEmpty(): boolean {
    return this.byRunner.size === 0;
  }

  has(runner: string): boolean {
    return this.byRunner.has(runner);
  }

  set(listener: Listener): void {
    const earlier = this.byRunner.get(listener.runner);
    if (earlier) for (const { event } of earlier.on) this.byType.get(event)?.delete(earlier);
    if (hasTriggers(listener)) this.byRunner.set(listener.runner, listener);
    else this.byRunner.delete(listener.runner);
    for (const { event } of listener.paused ? [] : listener.on) {
      if (!UNMATCHED.test(event)) this.byType.set(event, (this.byType.get(event) ?? new Set()).add(listener));
    }
  }

  mayWant({ type, subject }: { type: string; subject: string }): boolean {
    return Boolean(this.byType.get(type)?.size) || (type === 'runner.completed' && this.byRunner.has(subject));
  }

  /** The runners that an event starts, each once. */
  matches(event: LoggedEvent): Match[] {
    const triggers = new Map<string, Match['trigger']>();
    for (const { runner, position, on } of this.byType.get(event.type) ?? []) {
      const isWanted = on.some((trigger) => trigger.event === event.type && passes(event.data, trigger));
      if (isWanted && position < event.position) triggers.set(runner, 'event');
    }
    for (const child of this.childrenOf(event)) triggers.set(child, 'chain');
    return [...triggers].map(([runner, trigger]) => ({ runner, trigger }));
  }

  private childrenOf(event: LoggedEvent): string[] {
    const parent = this.byRunner.get(event.subject);
    if (event.type !== 'runner.completed' || !parent || parent.position > event.position) return [];
    const branch = CHAIN_AFTER[event.data.status];
    return (branch && parent.chain[branch]) ?? [];
  }
}
