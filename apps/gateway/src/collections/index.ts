import type { Type } from '@nestjs/common';

export const COLLECTION_CONTROLLERS: Type[] = [];
export const COLLECTION_PROVIDERS: Type[] = [];
