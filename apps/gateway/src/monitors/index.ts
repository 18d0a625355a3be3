import type { Type } from '@nestjs/common';
import { MonitorsController } from './monitors.controller';
import { ProbersController } from './probers.controller';

export const MONITOR_CONTROLLERS: Type[] = [MonitorsController, ProbersController];
export const MONITOR_PROVIDERS: Type[] = [];
