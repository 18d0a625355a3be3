import { OUTPUT_PROJECTIONS } from '../outputs';
import { COLLECTION_PROJECTIONS } from '../collections';
import { MONITOR_PROJECTIONS } from '../monitors';
import { UPTIME_PROJECTIONS } from '../uptime';
import { SKILL_PROJECTIONS } from '../skills';
import type { Projection } from '../projection';
import { incidents } from './incidents';
import { outbox } from './outbox';
import { runners } from './runners';
import { runs } from './runs';

export { incidents, outbox, runners, runs };

export const PROJECTIONS: Projection<unknown>[] = [
  runners,
  runs,
  incidents,
  outbox,
  ...OUTPUT_PROJECTIONS,
  ...COLLECTION_PROJECTIONS,
  ...MONITOR_PROJECTIONS,
  ...UPTIME_PROJECTIONS,
  ...SKILL_PROJECTIONS,
];
