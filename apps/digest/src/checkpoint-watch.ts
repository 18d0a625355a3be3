import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { messageOf } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { monitorFileStream, monitorStream } from '#libs/monitors';
import { Loops } from '#libs/platform';
import { SNAPSHOTS, replay } from '#libs/read-models';

const EVERY_MS = 60_000;

/** Rebuilds a missing checkpoint. Without one a monitor takes no attempt and has no timer, so nothing else would tell. */
@Injectable()
export class CheckpointWatch implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly installation: Installation,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('checkpoint watch', async (stopping) => {
      const monitor = await this.findMissing();
      if (monitor !== undefined) await this.rebuild(monitor, stopping);
      return EVERY_MS;
    });
  }

  /** The first save of a monitor writes both of its streams. `not exists` could scan the stream of every run. */
  private async findMissing(): Promise<string | undefined> {
    const [row] = await this.database.query<{ monitor: string }>(
      `select split_part(name, '/', 2) as monitor from streams file
       where name > $1 || '/' and name < $1 || '0' and snapshot is not null
         and (select true from streams where name = $2 || '/' || split_part(file.name, '/', 2)) is null
       limit 1`,
      [monitorFileStream.name, monitorStream.name],
    );
    return row?.monitor;
  }

  private async rebuild(monitor: string, interrupted: AbortSignal): Promise<void> {
    const { logger } = this.installation;
    logger.warn(`The monitor ${monitor} has no checkpoint. The snapshots are being rebuilt from the log.`);
    const request = { names: [SNAPSHOTS], verify: false, kinds: this.log.kinds, interrupted };
    // A replay may read the whole log before it fails, so it is not tried again at a loop's usual pace.
    await replay(this.database, { ...request, onProgress: () => undefined }).catch((error: unknown) =>
      logger.warn(`That rebuild stopped, and will be tried again: ${messageOf(error)}`),
    );
  }
}
