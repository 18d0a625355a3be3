import type { Type } from '@nestjs/common';
import { CheckerWatch } from './checker-watch';
import { ChecksController } from './checks.controller';

export const CHECK_CONTROLLERS: Type[] = [ChecksController];
export const CHECK_PROVIDERS: Type[] = [CheckerWatch];
