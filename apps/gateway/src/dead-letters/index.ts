import type { Type } from '@nestjs/common';

export const DEAD_LETTER_CONTROLLERS: Type[] = [];
