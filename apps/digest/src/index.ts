import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';

@Module({})
class DigestModule {}

export const service: Service = { name: 'digest', module: DigestModule };
