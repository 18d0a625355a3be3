import type { Type } from '@nestjs/common';

export const CHECK_CONTROLLERS: Type[] = [];
