import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database, EventLog, actOnDue, earliestTimer } from '#libs/event-log';
import { Metrics } from '#libs/host';
import { Attendance, Loops, type Loop } from '#libs/platform';
import { runnerStream, takeSlots } from '#libs/runs';

/** It never sleeps longer, so a changed system clock or a timer that another replica wrote is soon seen. */
const LONGEST_SLEEP_MS = 1000;
/** A longer gap between two looks at the timers is downtime. */
const DOWNTIME_MS = 5000;
/** A slot this close before a scheduler came to work is still on time: another replica may be about to take it. */
const GRACE_MS = 500;

/** Takes each runner's slots as they fall due. Every replica does, and the runner's guard lets one of them win. */
@Injectable()
export class SlotClock implements OnApplicationBootstrap {
  private readonly attendance = new Attendance(DOWNTIME_MS);
  private loop: Loop | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly metrics: Metrics,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.loops.start('slot clock', () => this.tick());
  }

  wake(): void {
    this.loop?.wake();
  }

  private async tick(): Promise<number> {
    const due = await earliestTimer(this.database, runnerStream);
    const now = Date.now();
    const atWorkSince = this.attendance.look(now);
    if (due > now) return Math.min(due - now, LONGEST_SLEEP_MS);

    const missedBefore = atWorkSince - GRACE_MS;
    await actOnDue(this.database, runnerStream, new Date(now), async ({ id }) =>
      this.metrics.countSlots(await this.log.execute(takeSlots, { runner: id, missedBefore })),
    );
    return 0;
  }
}
