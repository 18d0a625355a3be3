import type { Type } from '@nestjs/common';

export const BUDGET_CONTROLLERS: Type[] = [];
export const BUDGET_PROVIDERS: Type[] = [];
