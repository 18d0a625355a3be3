import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Relay } from './relay';

@Module({ providers: [Relay] })
class RelayModule {}

export const service: Service = { name: 'relay', module: RelayModule };
