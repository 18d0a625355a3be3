import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Bodies } from './bodies';
import { DeadlineClock } from './deadline-clock';
import { Directory } from './directory';
import { PING_PREFIX, PingHandler } from './ping.handler';
import { Presence } from './presence';

@Module({ providers: [Bodies, DeadlineClock, Directory, PingHandler, Presence] })
class IngestModule {}

export const service: Service = {
  name: 'ingest',
  module: IngestModule,
  mount: { prefix: PING_PREFIX, handler: PingHandler },
};
