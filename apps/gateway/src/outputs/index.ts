import type { Type } from '@nestjs/common';

export const OUTPUT_CONTROLLERS: Type[] = [];
export const OUTPUT_PROVIDERS: Type[] = [];
