import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { DelayClock } from './delay-clock';
import { LeaseReaper } from './lease-reaper';
import { ScheduleHandler } from './schedule.handler';
import { SlotClock } from './slot-clock';

@Module({ controllers: [ScheduleHandler], providers: [SlotClock, DelayClock, LeaseReaper] })
class SchedulerModule {}

export const service: Service = { name: 'scheduler', module: SchedulerModule, consumesEvents: true };
