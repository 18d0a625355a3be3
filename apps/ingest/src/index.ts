import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Bodies } from './bodies';
import { DeadlineClock } from './deadline-clock';
import { Directory } from './directory';
import { PING_PREFIX, PingHandler } from './ping.handler';
import { Presence } from './presence';
import { Dispatcher } from './probers/dispatcher';
import { Intake } from './probers/intake';
import { PROBER_PREFIX, ProberHandler } from './probers/prober.handler';

@Module({ providers: [Bodies, DeadlineClock, Directory, Dispatcher, Intake, PingHandler, Presence, ProberHandler] })
class IngestModule {}

export const service: Service = {
  name: 'ingest',
  module: IngestModule,
  mounts: [
    { prefix: PING_PREFIX, handler: PingHandler },
    { prefix: PROBER_PREFIX, handler: ProberHandler },
  ],
};
