import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { StreamKind } from '#libs/contracts';
import { Database, EventLog, actOnDue, earliestTimer, type FoundStream } from '#libs/event-log';
import { monitorStream, passTime } from '#libs/monitors';
import { passDeadlines, watchStream } from '#libs/pings';
import { Loops } from '#libs/platform';
import { Presence } from './presence';

/** It never sleeps longer, so a timer that was written meanwhile is soon seen. */
const LONGEST_SLEEP_MS = 2000;
/** For each stream whose rough timer has come too soon, so that reading them again takes a small part of the time. */
const REST_MS = 0.2;

/** Judges each external job and monitor as its timer comes due. Every replica does, and the guard lets one win. */
@Injectable()
export class DeadlineClock implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly presence: Presence,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('ping deadlines', () =>
      this.tick(watchStream, (runner) => this.log.execute(passDeadlines, { runner })),
    );
    this.loops.start('monitor windows', () =>
      this.tick(monitorStream, (monitor) => this.log.execute(passTime, { monitor })),
    );
  }

  private async tick(kind: StreamKind<unknown>, judge: (id: string) => Promise<unknown>): Promise<number> {
    const due = await earliestTimer(this.database, kind);
    const now = Date.now();
    if (due > now) return Math.min(due - now, LONGEST_SLEEP_MS);

    const early = { count: 0, next: Infinity };
    const judgeIfDue = async ({ id, state }: FoundStream<unknown>): Promise<unknown> => {
      const exact = Date.parse(kind.dueAt?.(state) ?? '');
      if (!(exact > now)) return judge(id);
      early.count += 1;
      early.next = Math.min(early.next, exact);
    };
    await actOnDue(this.database, kind, new Date(now), judgeIfDue, () => this.presence.confirm());
    if (early.count === 0) return 0;
    const next = Math.min(early.next, await earliestTimer(this.database, kind, new Date(now)));
    return Math.min(Math.max(next - Date.now(), early.count * REST_MS), LONGEST_SLEEP_MS);
  }
}
