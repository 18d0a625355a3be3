import type { Projection } from '../projection';
import { outputRows } from './outputs';
import { queueRows } from './queue';

export * from './outputs';
export * from './queue';

export const OUTPUT_PROJECTIONS: Projection<unknown>[] = [outputRows, queueRows];
