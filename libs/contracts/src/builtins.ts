export type Builtin = 'noop' | 'http' | 'sync' | 'dedupe' | 'rollup' | 'recurring_charges';

/** A runbook's `with`. */
export type BuiltinSettings = Record<string, unknown>;

export interface CollectionEvents {
  'collection.synced': { collection: string };
}
