import type { Projection } from '../projection';

export const MONITOR_PROJECTIONS: Projection<unknown>[] = [];
