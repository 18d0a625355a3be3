import type { Projection } from '../projection';
import { collectionItems, collections } from './projections';

export * from './queries';

export const COLLECTION_PROJECTIONS: Projection<unknown>[] = [collections, collectionItems];
