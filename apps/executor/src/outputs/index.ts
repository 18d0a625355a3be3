import type { Type } from '@nestjs/common';
import { OutputCourier } from './courier';

export const OUTPUT_PROVIDERS: Type[] = [OutputCourier];
