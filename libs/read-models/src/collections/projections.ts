import { NO_IDS, type Collection, type CollectionItem, type KeyedItem } from '#libs/contracts';
import type { Projection } from '../projection';

export const collections: Projection<Collection> = {
  name: 'collections',
  initial: null,
  idsOf: (event) =>
    event.type === 'collection.synced' && event.data.items.length > 0 ? [event.data.collection] : NO_IDS,
  evolve(state, event) {
    if (event.type !== 'collection.synced') return state;
    const { collection, added, runner } = event.data;
    return { collection, items: (state?.items ?? 0) + added, runner, updated_at: event.time };
  },
};

/** A collection's rows lie together, in the order of their keys. */
export function itemId(collection: string, key: string): string {
  return `${collection}/${key}`;
}

export const collectionItems: Projection<CollectionItem> = {
  name: 'collection_items',
  initial: null,
  idsOf: (event) =>
    event.type === 'collection.synced' ? event.data.items.map(({ key }) => itemId(event.data.collection, key)) : NO_IDS,
  evolve(state, event, id) {
    if (event.type !== 'collection.synced') return state;
    const { collection, items, run_id } = event.data;
    const wanted = id.slice(collection.length + 1);
    return { ...(items.find(({ key }) => key === wanted) as KeyedItem), run_id, updated_at: event.time };
  },
};
