import type { Collection, CollectionItem } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions } from '../options';
import { printList } from '../output/list';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';

const COLLECTIONS: Columns<Collection> = {
  COLLECTION: ({ collection }) => collection,
  ITEMS: ({ items }) => items,
  RUNNER: ({ runner }) => runner,
  UPDATED: ({ updated_at }) => seconds(updated_at),
};

const ITEMS: Columns<CollectionItem> = {
  KEY: ({ key }) => key,
  UPDATED: ({ updated_at }) => seconds(updated_at),
  ITEM: ({ item }) => JSON.stringify(item),
};

export async function collections(name: string | undefined, options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  if (name === undefined) {
    return printList(options, {
      fetch: (limit) => client.collections(limit),
      show: (items) => printTable(items, COLLECTIONS),
      none: 'No collections. A runner with `builtin: sync` fills one.',
    });
  }
  await printList(options, {
    fetch: (limit) => client.collectionItems(name, limit),
    show: (items) => printTable(items, ITEMS),
    none: `${name} is empty.`,
  });
}
