import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { CheckpointWatch } from './checkpoint-watch';
import { Heartbeat } from './heartbeat';
import { Housekeeping } from './housekeeping';
import { ReviewClock } from './review-clock';

@Module({ providers: [ReviewClock, Heartbeat, Housekeeping, CheckpointWatch] })
class DigestModule {}

export const service: Service = { name: 'digest', module: DigestModule };
