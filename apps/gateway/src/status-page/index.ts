import type { Type } from '@nestjs/common';

export const STATUS_PAGE_CONTROLLERS: Type[] = [];
export const STATUS_PAGE_PROVIDERS: Type[] = [];
