import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { LoggedEvent } from '#libs/contracts';
import { Database, EventLog, allStreams } from '#libs/event-log';
import {
  CAUSES,
  MOST_AFFECTED,
  incidentStream,
  judge,
  judgePause,
  reconsiderMuted,
  recheckResolved,
  type Cause,
} from '#libs/incidents';
import { Announcer } from './announcer';

@Controller()
export class IncidentHandler {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly announcer: Announcer,
  ) {}

  /** Nothing is awaited before the command, so a subject's events are judged in the log's order. */
  @EventPattern([...CAUSES])
  async judge(@Payload() event: Cause): Promise<void> {
    // The start of a run with no input says nothing, and must cost no command.
    if (event.type === 'run.started' && event.data.input_revision === undefined) return;
    const facts = await this.log.execute(judge, event, { traceparent: event.traceparent });
    if (facts.length > 0) await this.announcer.announceNews(facts, event.position);
  }

  @EventPattern('monitor.paused')
  async paused(@Payload() event: LoggedEvent<'monitor.paused'>): Promise<void> {
    await this.log.execute(judgePause, event, { traceparent: event.traceparent });
  }

  @EventPattern('incident.resolved')
  async resolved(@Payload() event: LoggedEvent<'incident.resolved'>): Promise<void> {
    await Promise.all([
      this.announcer.announceNews([event], event.position),
      this.reconsider(event),
      this.log.execute(recheckResolved, event),
    ]);
  }

  @EventPattern('incident.announced')
  async announced(@Payload() event: LoggedEvent<'incident.announced'>): Promise<void> {
    const { paged, affected } = event.data.incident;
    if (affected && !paged) await this.reconsider(event);
  }

  @EventPattern(['incident.acknowledged', 'incident.snoozed'])
  answered(@Payload() event: LoggedEvent<'incident.acknowledged' | 'incident.snoozed'>): Promise<void> {
    return this.announcer.announceNews([event], event.position);
  }

  @EventPattern(['runner.silenced', 'monitor.silenced', 'settings.saved'])
  holdsChanged(
    @Payload() event: LoggedEvent<'runner.silenced' | 'monitor.silenced' | 'settings.saved'>,
  ): Promise<void> {
    return this.announcer.reconsider(event.type === 'settings.saved' ? undefined : event.subject);
  }

  private async reconsider(event: LoggedEvent<'incident.resolved' | 'incident.announced'>): Promise<void> {
    const { position: cause, traceparent } = event;
    const { incident_id, affected = [] } = event.data.incident;
    const unlisted: string[] = [];
    if (affected.length >= MOST_AFFECTED) {
      for await (const page of allStreams(this.database, incidentStream)) {
        for (const { state } of page) if (state?.verdict.behind === incident_id) unlisted.push(state.incident.subject);
      }
    }
    const facts = await this.log.execute(reconsiderMuted, { incident_id, cause, unlisted }, { traceparent });
    await this.announcer.announceNews(facts, cause);
  }
}
