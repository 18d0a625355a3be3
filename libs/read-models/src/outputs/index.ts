import type { Projection } from '../projection';

export const OUTPUT_PROJECTIONS: Projection<unknown>[] = [];
