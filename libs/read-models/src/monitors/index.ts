import type { Projection } from '../projection';
import { batches, monitors } from './monitors';

export * from './queries';

export const MONITOR_PROJECTIONS: Projection<unknown>[] = [monitors, batches];
export * from './lines';
