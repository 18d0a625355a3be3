import type { Fact, NewEvent, Read, StreamKind } from '#libs/contracts';
import { incidentStream } from './incident';
import { troubleStream } from './trouble';

const KINDS: StreamKind<unknown>[] = [troubleStream, incidentStream];

/** Decides on several items in one commit. Each decision sees the incidents as those before it left them. */
export function inTurn<Item>(
  read: Read,
  items: Item[],
  now: Date,
  decide: (read: Read, item: Item) => NewEvent[],
): NewEvent[] {
  if (items.length < 2) return items.flatMap((item) => decide(read, item));
  const states = new Map<string, unknown>();
  const ahead: Read = <State>(kind: StreamKind<State>, id: string): State =>
    (states.get(`${kind.name}/${id}`) as State | undefined) ?? read(kind, id);
  return items.flatMap((item) => {
    const events = decide(ahead, item);
    for (const event of events) {
      const fact: Fact = { traceparent: '', ...event, time: now.toISOString() };
      for (const kind of KINDS) {
        for (const id of kind.idsOf(fact)) states.set(`${kind.name}/${id}`, kind.evolve(ahead(kind, id), fact, id));
      }
    }
    return events;
  });
}
