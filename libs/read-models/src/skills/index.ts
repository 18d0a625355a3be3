import type { Projection } from '../projection';
import { revisions } from './revisions';
import { skills } from './skills';

export * from './revisions';
export * from './skills';

export const SKILL_PROJECTIONS: Projection<unknown>[] = [skills, revisions];
