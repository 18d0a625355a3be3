import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { deadContentStream, deadLetterStream, readDeadQueue, reviewQueue, tendLetter } from '#libs/dead-letters';
import { Database, EventLog, dueStreams, earliestTimer, timersAfter } from '#libs/event-log';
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
    const faults = waitMs <= 0 ? await this.tendDue() : [];
    // After the drains, so that the alarm knows of those that have just started.
    const [oldest] = await timersAfter(this.database, deadContentStream, 1);
    await this.log.execute(reviewQueue, { oldest: oldest?.id });
    if (faults.length > 0) throw faults[0];
    return waitMs <= 0 ? AFTER_STEP_MS : Math.min(waitMs, LONGEST_SLEEP_MS);
  }

  /** Gives what went wrong, since one letter's fault must hold up neither the others nor the alarm. */
  private async tendDue(): Promise<unknown[]> {
    const faults: unknown[] = [];
    for await (const letters of dueStreams(this.database, deadLetterStream, new Date())) {
      const tended = letters.map(({ id }) => this.log.execute(tendLetter, { dead_letter_id: id }));
      await Promise.all(tended.map((step) => step.catch((fault: unknown) => faults.push(fault))));
    }
    return faults;
  }
}
