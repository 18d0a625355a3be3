import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database, EventLog, actOnDue, earliestTimer } from '#libs/event-log';
import { Loops, type Loop } from '#libs/platform';
import { delayStream, endDelay } from '#libs/runs';

const LONGEST_SLEEP_MS = 5000;

/** Makes a run ready again when its retry or its recheck is due. */
@Injectable()
export class DelayClock implements OnApplicationBootstrap {
  private loop: Loop | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.loops.start('delay clock', () => this.tick());
  }

  wake(): void {
    this.loop?.wake();
  }

  private async tick(): Promise<number> {
    const wait = (await earliestTimer(this.database, delayStream)) - Date.now();
    if (wait > 0) return Math.min(wait, LONGEST_SLEEP_MS);
    await actOnDue(this.database, delayStream, new Date(), ({ id }) => this.log.execute(endDelay, id));
    return 0;
  }
}
