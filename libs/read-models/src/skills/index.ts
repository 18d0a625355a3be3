import type { Projection } from '../projection';

export const SKILL_PROJECTIONS: Projection<unknown>[] = [];
