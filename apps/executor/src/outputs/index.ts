import type { Type } from '@nestjs/common';

export const OUTPUT_PROVIDERS: Type[] = [];
