import { derivedId, NO_IDS, type Fact, type Item, type Read, type StreamKind } from '#libs/contracts';

/** A key may be any text, and a stream's id may not. */
export function itemStreamId(collection: string, key: string): string {
  return derivedId('item', collection, key);
}

/** A page's items are folded one by one, so each event's ids are worked out once. */
const indexes = new WeakMap<object, Map<string, Item>>();

function itemsById({ data }: Fact<'collection.synced'>): Map<string, Item> {
  const index =
    indexes.get(data) ?? new Map(data.items.map(({ key, item }) => [itemStreamId(data.collection, key), item]));
  indexes.set(data, index);
  return index;
}

/** The same fields in another order are the same item. */
export function digestOf(item: Item): string {
  const inOrder = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return derivedId('digest', JSON.stringify(item, inOrder));
}

/** An item's digest, which is all that a decision needs of it. */
export const itemStream: StreamKind<{ digest: string | null }> = {
  name: 'collection_item',
  initial: { digest: null },
  idsOf: (event) => (event.type === 'collection.synced' ? [...itemsById(event).keys()] : NO_IDS),
  evolve: (state, event, id) =>
    event.type === 'collection.synced' ? { digest: digestOf(itemsById(event).get(id) as Item) } : state,
  isWorthCaching: () => false,
};

interface Bookmark {
  source: string | null;
  cursor: string | null;
  /** The run that last moved it. */
  run_id: string | null;
}

/** How far a runner has got in its source. */
export const cursorStream: StreamKind<Bookmark> = {
  name: 'sync_cursor',
  initial: { source: null, cursor: null, run_id: null },
  idsOf: (event) => (event.type === 'collection.synced' ? [event.data.runner] : NO_IDS),
  evolve(state, event) {
    if (event.type !== 'collection.synced') return state;
    const { source, cursor, run_id } = event.data;
    return { source, cursor, run_id };
  },
};

/** A cursor means nothing in another source, so changed settings start over. */
export function readCursor(read: Read, runner: string, source: string): string | null {
  const bookmark = read(cursorStream, runner);
  return bookmark.source === source ? bookmark.cursor : null;
}
