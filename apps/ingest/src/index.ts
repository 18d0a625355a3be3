import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';

@Module({})
class IngestModule {}

export const service: Service = { name: 'ingest', module: IngestModule };
