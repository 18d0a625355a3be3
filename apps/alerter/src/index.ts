import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Announcer } from './announcer';
import { Courier } from './courier';
import { DeadLetterModule } from './dead-letters';
import { IncidentHandler } from './incident.handler';
import { NoticeHandler } from './notice.handler';
import { ProberWatch } from './prober-watch';
import { AlerterSurroundings } from './surroundings';
import { TickListener } from './tick-listener';

@Module({
  imports: [DeadLetterModule],
  controllers: [IncidentHandler, NoticeHandler],
  providers: [AlerterSurroundings, Announcer, Courier, ProberWatch, TickListener],
})
class AlerterModule {}

export const service: Service = { name: 'alerter', module: AlerterModule, consumesEvents: true };
