import type { Type } from '@nestjs/common';
import { SkillWork } from './skill-work';

export { SkillWork };

export const SKILL_PROVIDERS: Type[] = [SkillWork];
