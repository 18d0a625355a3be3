import type { Projection } from '../projection';
import { incidents } from './incidents';
import { outbox } from './outbox';
import { runners } from './runners';
import { runs } from './runs';

export const PROJECTIONS: Projection<unknown>[] = [runners, runs, incidents, outbox];
