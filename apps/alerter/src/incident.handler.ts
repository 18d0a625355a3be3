import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { Fact, LoggedEvent } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { CAUSES, judge, judgeDependants, type Cause } from '#libs/incidents';
import { Announcer } from './announcer';

@Controller()
export class IncidentHandler {
  constructor(
    private readonly log: EventLog,
    private readonly announcer: Announcer,
  ) {}

  /** Nothing is awaited before the command, so a runner's events are judged in the log's order. */
  @EventPattern([...CAUSES])
  async judge(@Payload() event: Cause): Promise<void> {
    const facts = await this.log.execute(judge, event, { traceparent: event.traceparent });
    if (facts.length > 0) await this.announce(facts, event.position);
  }

  @EventPattern('incident.resolved')
  async resolved(@Payload() event: LoggedEvent<'incident.resolved'>): Promise<void> {
    const facts = await this.log.execute(judgeDependants, event, { traceparent: event.traceparent });
    await this.announce([event, ...facts], event.position);
  }

  @EventPattern('incident.acknowledged')
  acknowledged(@Payload() event: LoggedEvent<'incident.acknowledged'>): Promise<void> {
    return this.announce([event], event.position);
  }

  @EventPattern(['runner.silenced', 'settings.saved'])
  holdsChanged(@Payload() event: LoggedEvent<'runner.silenced' | 'settings.saved'>): Promise<void> {
    return this.announcer.reconsider(event.type === 'runner.silenced' ? event.subject : undefined);
  }

  /** Each of these has set its incident's timer too. This only saves the wait for it. */
  private async announce(facts: Fact[], position: number): Promise<void> {
    const news = facts.flatMap(({ type, data }) => {
      const isNews =
        type === 'incident.repeated' ? data.raised : type !== 'incident.paged' && type !== 'incident.widened';
      return isNews && 'incident' in data && data.incident ? data.incident : [];
    });
    await Promise.all(news.map(({ incident_id, subject }) => this.announcer.announce(incident_id, subject, position)));
  }
}
