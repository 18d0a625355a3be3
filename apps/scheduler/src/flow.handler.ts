import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import type { LoggedEvent } from '#libs/contracts';
import { Database, dueStreams, EventLog } from '#libs/event-log';
import { outputStream, resumeOutput, WHEN_UNFROZEN } from '#libs/outputs';
import { Matcher, QUEUE_ARRIVALS } from './matcher';

@Controller()
export class FlowHandler {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly matcher: Matcher,
  ) {}

  @EventPattern([...QUEUE_ARRIVALS, 'archive.imported'])
  lookAtQueue(): void {
    this.matcher.wake();
  }

  /** Removing a runner lifts its freeze too. */
  @EventPattern(['runner.unfrozen', 'runner.removed'])
  async resumeWrites(@Payload() { subject: runner }: LoggedEvent): Promise<void> {
    const waiting = { due_at: WHEN_UNFROZEN, origin: { runner } };
    for await (const outputs of dueStreams(this.database, outputStream, new Date(WHEN_UNFROZEN), waiting))
      await Promise.all(outputs.map(({ id }) => this.log.execute(resumeOutput, id)));
  }
}
