import type { Type } from '@nestjs/common';
import { OutputsController } from './outputs.controller';
import { ReviewController } from './review.controller';

export const OUTPUT_CONTROLLERS: Type[] = [OutputsController, ReviewController];
export const OUTPUT_PROVIDERS: Type[] = [];
