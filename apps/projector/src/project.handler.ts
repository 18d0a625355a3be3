import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { EVERY_BATCH, type Batch } from '#libs/bus';
import { Database } from '#libs/event-log';
import { project } from '#libs/read-models';

@Controller()
export class ProjectHandler {
  constructor(private readonly database: Database) {}

  /** A batch that fails comes again, and fails `/health` meanwhile: the projector never skips an event. */
  @EventPattern(EVERY_BATCH)
  async project(@Payload() { after, through, events }: Batch): Promise<void> {
    await project(this.database, after, through, events);
  }
}
