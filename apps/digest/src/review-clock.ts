import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database, EventLog } from '#libs/event-log';
import { Loops } from '#libs/platform';
import { composeReview, currentPeriod, reviewIntervalMs } from '#libs/read-models';
import { closePeriod, endOf } from '#libs/reviews';

/** It never sleeps longer, so a changed system clock is soon seen. */
const LONGEST_SLEEP_MS = 60_000;

/** Composes the review when its period ends. Every replica does, and the period's guard lets one of them win. */
@Injectable()
export class ReviewClock implements OnApplicationBootstrap {
  private readonly intervalMs = reviewIntervalMs();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('review clock', () => this.tick());
  }

  private async tick(): Promise<number> {
    const period = await currentPeriod(this.database, this.log);
    const end = endOf(period, this.intervalMs, new Date());
    if (!end) return Math.min(Date.parse(period.from) + this.intervalMs - Date.now(), LONGEST_SLEEP_MS);
    await this.log.execute(closePeriod, await composeReview(this.database, this.log, period, end));
    return 0;
  }
}
