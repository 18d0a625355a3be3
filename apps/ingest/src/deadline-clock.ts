import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database, EventLog, dueStreams, earliestTimer } from '#libs/event-log';
import { passDeadlines, watchStream } from '#libs/pings';
import { Loops } from '#libs/platform';
import { Presence } from './presence';

/** It never sleeps longer, so a timer that was written meanwhile is soon seen. */
const LONGEST_SLEEP_MS = 2000;

/** Judges each external job as its deadline passes. Every replica does, and the watch's guard lets one of them win. */
@Injectable()
export class DeadlineClock implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly presence: Presence,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('ping deadlines', () => this.tick());
  }

  private async tick(): Promise<number> {
    const due = await earliestTimer(this.database, watchStream);
    const now = Date.now();
    if (due > now) return Math.min(due - now, LONGEST_SLEEP_MS);

    const judged: Promise<unknown>[] = [];
    for await (const watches of dueStreams(this.database, watchStream, new Date(now))) {
      await this.presence.confirm();
      const page = watches.map(({ id }) => this.log.execute(passDeadlines, { runner: id }));
      // One job's fault must not keep the others from being judged.
      await Promise.allSettled(page);
      judged.push(...page);
    }
    await Promise.all(judged);
    return 0;
  }
}
