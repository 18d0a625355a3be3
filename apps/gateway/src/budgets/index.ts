import type { Type } from '@nestjs/common';
import { SpendController } from './spend.controller';

export const BUDGET_CONTROLLERS: Type[] = [SpendController];
export const BUDGET_PROVIDERS: Type[] = [];
