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
  generation: number;
  open: boolean;
}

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
    return { family: data.family ?? data.run_id, generation: data.generation ?? 0, open: true };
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
  const distinct = new Map(items.map((dead) => [JSON.stringify(dead.item, withSortedKeys), dead]));

  return [...distinct].flatMap(([text, { item, reason }]) => {
    for (const family of families) {
      const dead_letter_id = derivedId('dead', family, text);
      const known = read(deadItemStream, dead_letter_id);
      const cameBack = dead_letter_id === draining;
      if (known && !known.open && !cameBack) continue;
      if (known && !cameBack && !from_state_error) break;
      const data = { dead_letter_id, kind: 'item', run_id, runner, item, reason, from_state_error } as const;
      const place = known ? { drains: dead_letter_id } : { family: family === run_id ? undefined : family, generation };
      return { type: 'dead_letter.recorded', subject: runner, traceparent, data: { ...data, ...place } };
    }
    return [];
  });
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
