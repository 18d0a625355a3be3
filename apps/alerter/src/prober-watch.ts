import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { proberContacts, proberStaleMs } from '#libs/checks';
import { Database, EventLog } from '#libs/event-log';
import { Attendance, Loops, wholeNumberVariable } from '#libs/platform';
import { watchProber } from '#libs/watchers';
import { Courier } from './courier';
import { AlerterSurroundings } from './surroundings';

const LONGEST_SLEEP_MS = 10_000;
/** A longer gap between two looks is an outage that this process shared with the probers. */
const DOWNTIME_MS = 30_000;

/** Notices a silent prober. Every replica looks, and the guards let one of them mail. */
@Injectable()
export class ProberWatch implements OnApplicationBootstrap {
  private readonly staleMs = proberStaleMs();
  private readonly repeatMs = wholeNumberVariable('MIDWATCH_WATCH_REPEAT_MS', 3_600_000, 100, 7 * 86_400_000);
  private readonly attendance = new Attendance(DOWNTIME_MS);

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly courier: Courier,
    private readonly surroundings: AlerterSurroundings,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('prober watch', () => this.look());
  }

  private async look(): Promise<number> {
    const probers = await proberContacts(this.database);
    const watchedSince = this.attendance.look(Date.now());
    const { staleMs, repeatMs, surroundings } = this;
    const watch = { watchedSince, staleMs, repeatMs, surroundings };
    const facts = await Promise.all(probers.map((prober) => this.log.execute(watchProber, { ...prober, ...watch })));
    if (facts.flat().length > 0) this.courier.wake();
    return Math.min(staleMs / 4, repeatMs / 4, LONGEST_SLEEP_MS);
  }
}
