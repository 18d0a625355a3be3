import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { ReviewClock } from './review-clock';

@Module({ providers: [ReviewClock] })
class DigestModule {}

export const service: Service = { name: 'digest', module: DigestModule };
