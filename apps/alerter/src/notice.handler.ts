import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { LoggedEvent } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { REMARKS, announceRemark, announceState, type Remark } from '#libs/incidents';
import { Courier } from './courier';
import { AlerterSurroundings } from './surroundings';

@Controller()
export class NoticeHandler {
  constructor(
    private readonly log: EventLog,
    private readonly courier: Courier,
    private readonly surroundings: AlerterSurroundings,
  ) {}

  @EventPattern([...REMARKS])
  async announce(@Payload() event: Remark): Promise<void> {
    const { surroundings } = this;
    await this.log.execute(announceRemark, { event, surroundings }, { traceparent: event.traceparent });
    this.courier.wake();
  }

  @EventPattern('monitor.state_changed')
  async stateChanged(@Payload() event: LoggedEvent<'monitor.state_changed'>): Promise<void> {
    const { surroundings } = this;
    const facts = await this.log.execute(announceState, { event, surroundings }, { traceparent: event.traceparent });
    if (facts.length > 0) this.courier.wake();
  }
}
