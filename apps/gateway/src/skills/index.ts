import type { Type } from '@nestjs/common';
import { SkillsController } from './skills.controller';

export const SKILL_CONTROLLERS: Type[] = [SkillsController];
