// Which of the items that an attempt reports dead are new letters.
import {
  NO_IDS,
  derivedId,
  type AttemptResult,
  type DeadItem,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import type { OpenRun } from './run';

interface ItemLetter {
  /** Its id derives from this and its item, and so do the ids of the letters that its drains make. */
  family: string;
  fingerprint: string;
  generation: number;
  open: boolean;
}

type Place = { drains: string } | { family?: string; generation?: number };

/** By the id of its letter. */
export const deadItemStream: StreamKind<ItemLetter | null> = {
  name: 'dead_item',
  initial: null,
  idsOf({ type, data }) {
    const closes = type === 'dead_letter.drained' || type === 'dead_letter.discarded';
    if (closes) return data.kind === 'item' ? [data.dead_letter_id] : NO_IDS;
    return type === 'dead_letter.recorded' && data.kind === 'item' && !data.drains ? [data.dead_letter_id] : NO_IDS;
  },
  evolve(letter, { type, data }) {
    if (type !== 'dead_letter.recorded' || data.kind !== 'item') return letter && { ...letter, open: false };
    const { run_id, family = run_id, generation = 0, item } = data;
    return { family, fingerprint: fingerprintOf(item), generation, open: true };
  },
};

/** An item has one open letter, however many attempts of a run and drains of its letters report it. */
export function deadLetters(
  read: Read,
  run_id: string,
  { runner, attempt, traceparent, dead_letter_id: draining }: OpenRun,
  result: AttemptResult,
  items: DeadItem[],
): NewEvent[] {
  if (items.length === 0) return [];
  const parent = draining === undefined ? null : read(deadItemStream, draining);
  const generation = parent ? parent.generation + 1 : undefined;
  const from_state_error = result.failure_class === 'state' || undefined;
  // An item whose letter was closed meanwhile needs another id.
  const families = [...(parent ? [parent.family] : []), run_id, `${run_id}/${attempt}`];
  // Equal items in one attempt are separate pieces of work.
  const counts = new Map<string, number>();

  return items.flatMap(({ item, reason }): NewEvent[] => {
    const fingerprint = fingerprintOf(item);
    const occurrence = counts.get(fingerprint) ?? 0;
    counts.set(fingerprint, occurrence + 1);
    const recorded = (dead_letter_id: string, place: Place): NewEvent[] => {
      const data = { dead_letter_id, kind: 'item', run_id, runner, item, reason, from_state_error, ...place } as const;
      return [{ type: 'dead_letter.recorded', subject: runner, traceparent, data }];
    };
    if (draining && parent?.fingerprint === fingerprint) return recorded(draining, { drains: draining });
    for (const family of families) {
      const id = derivedId('dead', family, fingerprint, occurrence);
      const known = read(deadItemStream, id);
      if (!known) return recorded(id, { family: family === run_id ? undefined : family, generation });
      // The letter must learn of a state error, so that no timer drains it.
      if (known.open) return from_state_error ? recorded(id, { drains: id }) : [];
    }
    return [];
  });
}

function fingerprintOf(item: unknown): string {
  return derivedId('item', JSON.stringify(item, withSortedKeys));
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
