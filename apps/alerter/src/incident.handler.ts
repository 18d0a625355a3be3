import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { LoggedEvent } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { judgeRun } from '#libs/incidents';

@Controller()
export class IncidentHandler {
  constructor(private readonly log: EventLog) {}

  /** Nothing is awaited before the command, so a runner's completions are judged in the log's order. */
  @EventPattern('runner.completed')
  async judge(@Payload() event: LoggedEvent<'runner.completed'>): Promise<void> {
    await this.log.execute(judgeRun, event, { traceparent: event.traceparent });
  }
}
