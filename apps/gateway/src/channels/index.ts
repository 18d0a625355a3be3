import type { Type } from '@nestjs/common';

export const CHANNEL_CONTROLLERS: Type[] = [];
