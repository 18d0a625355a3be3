import type { Type } from '@nestjs/common';
import { Board } from './board';
import { StatusPageController } from './status-page.controller';
import { UptimeController } from './uptime.controller';

export const STATUS_PAGE_CONTROLLERS: Type[] = [StatusPageController, UptimeController];
export const STATUS_PAGE_PROVIDERS: Type[] = [Board];
