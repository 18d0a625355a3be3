import type { CloudEvent, EventType, LoggedEvent } from '#libs/contracts';

/** A check yields one sentence for each thing that is wrong. */
export type Findings = Generator<string>;

export function eventsOf<T extends EventType>(log: CloudEvent[], ...types: T[]): LoggedEvent<T>[] {
  return log.filter(({ type }) => types.includes(type as T)) as unknown as LoggedEvent<T>[];
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function countBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): (key: Key) => number {
  const groups = groupBy(items, keyOf);
  return (key) => groups.get(key)?.length ?? 0;
}

/** The event that first records each run. A refusal may follow a `run.queued`, or stand alone. */
export function admissions(
  log: CloudEvent[],
): LoggedEvent<'run.queued' | 'run.skipped' | 'run.refused' | 'run.observed'>[] {
  const queued = countBy(eventsOf(log, 'run.queued'), ({ data }) => data.run_id);
  const records = eventsOf(log, 'run.queued', 'run.skipped', 'run.refused', 'run.observed');
  return records.filter(({ type, data }) => type !== 'run.refused' || queued(data.run_id) === 0);
}
