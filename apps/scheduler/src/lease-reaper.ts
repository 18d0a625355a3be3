import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { NO_PROGRESS } from '#libs/contracts';
import { Database, EventLog, expireLeases } from '#libs/event-log';
import { Loops } from '#libs/platform';
import { loseAttempt, runStream } from '#libs/runs';

/** Declares an attempt lost once its lease has run out. That append also frees its runner's turn. */
@Injectable()
export class LeaseReaper implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('lease reaper', () => this.reap());
  }

  private async reap(): Promise<number> {
    const expired = await expireLeases(this.database, runStream);
    await Promise.all(
      expired.map(({ id, attempt, progress }) =>
        this.log.execute(loseAttempt, { run_id: id, attempt, progress: progress ?? NO_PROGRESS }),
      ),
    );
    return Math.min(this.log.leaseMs / 4, 5000);
  }
}
