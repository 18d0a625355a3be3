import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { deadContentStream, deadLetterStream, readDeadQueue, reviewQueue, tendLetter } from '#libs/dead-letters';
import { Database, EventLog, actOnDue, earliestTimer, timersAfter } from '#libs/event-log';
import { Loops } from '#libs/platform';

const LONGEST_SLEEP_MS = 2000;
/** After a step, a short drain may soon have ended. */
const AFTER_STEP_MS = 250;

/** Tends each letter as its timer falls due, and keeps the alarm. Every replica does, and the guards let one win. */
@Injectable()
export class Drainer implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('drain of dead letters', () => this.tick());
  }

  private async tick(): Promise<number> {
    const { depth, alarmed_at } = await this.log.query(readDeadQueue);
    if (depth === 0 && alarmed_at === null) return LONGEST_SLEEP_MS;

    const waitMs = (await earliestTimer(this.database, deadLetterStream)) - Date.now();
    const tend = ({ id }: { id: string }): Promise<unknown> => this.log.execute(tendLetter, { dead_letter_id: id });
    try {
      if (waitMs <= 0) await actOnDue(this.database, deadLetterStream, new Date(), tend);
    } finally {
      // After the drains, so that the alarm knows of those that have just started. No letter's fault holds it up.
      const [oldest] = await timersAfter(this.database, deadContentStream, 1);
      await this.log.execute(reviewQueue, { oldest: oldest?.id });
    }
    return waitMs <= 0 ? AFTER_STEP_MS : Math.min(waitMs, LONGEST_SLEEP_MS);
  }
}
