import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { LoggedEvent } from '#libs/contracts';
import { Database, EventLog, lastSuccess } from '#libs/event-log';
import { Installation } from '#libs/host';
import { announceDeadLetter, announceIncident, type AnnounceIncident } from '#libs/incidents';
import { Courier } from './courier';

@Controller()
export class NoticeHandler {
  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly courier: Courier,
  ) {}

  @EventPattern(['incident.opened', 'incident.paged', 'incident.resolved'])
  async announceIncident(@Payload() event: AnnounceIncident['event']): Promise<void> {
    const { subject, position, traceparent } = event;
    const lastGood = await lastSuccess(this.database, subject, position);
    await this.log.execute(
      announceIncident,
      { event, lastGood, gatewayUrl: this.installation.gatewayUrl },
      { traceparent },
    );
    this.courier.wake();
  }

  @EventPattern('dead_letter.recorded')
  async announceDeadLetter(@Payload() event: LoggedEvent<'dead_letter.recorded'>): Promise<void> {
    await this.log.execute(announceDeadLetter, event, { traceparent: event.traceparent });
    this.courier.wake();
  }
}
