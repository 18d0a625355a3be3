import type { Projection } from '../projection';
import { outputRows } from './outputs';

export * from './outputs';

export const OUTPUT_PROJECTIONS: Projection<unknown>[] = [outputRows];
