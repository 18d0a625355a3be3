import type { Type } from '@nestjs/common';

export const SKILL_CONTROLLERS: Type[] = [];
export const SKILL_PROVIDERS: Type[] = [];
