// What a sync keeps.
import type { PageQuery } from './api';
import type { OfRun } from './events';

/** One record: a row of a CSV file, or an object of a JSON list. */
export type Item = Record<string, unknown>;

export interface KeyedItem {
  key: string;
  item: Item;
}

export interface CollectionEvents {
  /** A page, or a part of a large one, with the cursor that follows it. */
  'collection.synced': OfRun & {
    attempt: number;
    collection: string;
    /** Only those that are new or changed. */
    items: KeyedItem[];
    /** How many of them are new. */
    added: number;
    /** A hash of the settings that the cursor belongs to. */
    source: string;
    /** Where the runner goes on. Null: at the start. */
    cursor: string | null;
  };
}

export interface Collection {
  collection: string;
  items: number;
  /** The runner that last wrote to it. */
  runner: string;
  updated_at: string;
}

export interface CollectionItem extends KeyedItem {
  /** The run that last changed it. */
  run_id: string;
  updated_at: string;
}

export interface CollectionPage {
  items: Collection[];
  next_cursor: string | null;
}

export interface CollectionItemPage {
  items: CollectionItem[];
  next_cursor: string | null;
}

export interface CollectionItemQuery extends PageQuery {
  /** Only the item with this key. */
  key?: string;
}
