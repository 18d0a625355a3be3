import type { Projection } from '../projection';

export const UPTIME_PROJECTIONS: Projection<unknown>[] = [];
