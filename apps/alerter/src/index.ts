import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Announcer } from './announcer';
import { Courier } from './courier';
import { DeadLetterModule } from './dead-letters';
import { IncidentHandler } from './incident.handler';
import { NoticeHandler } from './notice.handler';
import { AlerterSurroundings } from './surroundings';

@Module({
  imports: [DeadLetterModule],
  controllers: [IncidentHandler, NoticeHandler],
  providers: [AlerterSurroundings, Announcer, Courier],
})
class AlerterModule {}

export const service: Service = { name: 'alerter', module: AlerterModule, consumesEvents: true };
