import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';

@Module({})
class CheckerModule {}

export const service: Service = { name: 'checker', module: CheckerModule };
