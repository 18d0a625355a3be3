import { Module } from '@nestjs/common';
import type { Service } from '#libs/host';
import { DelayClock } from './delay-clock';
import { FlowHandler } from './flow.handler';
import { LeaseReaper } from './lease-reaper';
import { Matcher } from './matcher';
import { ScheduleHandler } from './schedule.handler';
import { SlotClock } from './slot-clock';
import { Ticker } from './ticker';

@Module({
  controllers: [ScheduleHandler, FlowHandler],
  providers: [SlotClock, DelayClock, LeaseReaper, Matcher, Ticker],
})
class SchedulerModule {}

export const service: Service = { name: 'scheduler', module: SchedulerModule, consumesEvents: true };
