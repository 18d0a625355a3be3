import type { Type } from '@nestjs/common';

export const MONITOR_CONTROLLERS: Type[] = [];
export const MONITOR_PROVIDERS: Type[] = [];
