import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { Courier } from './courier';
import { IncidentHandler } from './incident.handler';
import { NoticeHandler } from './notice.handler';

@Module({ controllers: [IncidentHandler, NoticeHandler], providers: [Courier] })
class AlerterModule {}

export const service: Service = { name: 'alerter', module: AlerterModule, consumesEvents: true };
