import type { Projection } from '../projection';
import { latency } from './latency';
import { listings } from './listings';
import { uptime } from './uptime';

export { withBatch } from './latency';
export * from './queries';

export const UPTIME_PROJECTIONS: Projection<unknown>[] = [uptime, latency, listings];
