import type { Projection } from '../projection';

export const COLLECTION_PROJECTIONS: Projection<unknown>[] = [];
