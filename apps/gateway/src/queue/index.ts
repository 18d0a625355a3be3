import type { Type } from '@nestjs/common';
import { PublishController } from './publish.controller';
import { QueueController } from './queue.controller';

export const QUEUE_CONTROLLERS: Type[] = [PublishController, QueueController];
export const QUEUE_PROVIDERS: Type[] = [];
