import type { Type } from '@nestjs/common';

export const QUEUE_CONTROLLERS: Type[] = [];
export const QUEUE_PROVIDERS: Type[] = [];
