import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Heartbeat } from './heartbeat';
import { ReviewClock } from './review-clock';

@Module({ providers: [ReviewClock, Heartbeat] })
class DigestModule {}

export const service: Service = { name: 'digest', module: DigestModule };
