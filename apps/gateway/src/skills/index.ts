import type { Type } from '@nestjs/common';
import { EditsController } from '../definitions/edits.controller';
import { RevisionsController } from '../definitions/revisions.controller';
import { ScheduleController } from '../definitions/schedule.controller';
import { SkillsController } from './skills.controller';

export const SKILL_CONTROLLERS: Type[] = [SkillsController, EditsController, RevisionsController, ScheduleController];
export const SKILL_PROVIDERS: Type[] = [];
