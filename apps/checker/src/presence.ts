import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { ANY_CHECKER, checkerOf, contactEveryMs, currentRunbooks } from '#libs/checks';
import { Database, EventLog, lastContact, recordContact } from '#libs/event-log';
import { recordGap, type Clock } from '#libs/health';
import { Installation } from '#libs/host';
import { Loops } from '#libs/platform';

/** Recorded when the checkers come back from a break. */
const RESUMED = 'checkers resumed';
/** A longer time with no checker's contact is Midwatch's own downtime. */
const DOWNTIME_MS = 10_000;

/** Shows that this checker is at work, and notices when none was. */
@Injectable()
export class Presence implements OnApplicationBootstrap {
  private readonly everyMs = contactEveryMs();
  private lastBeat = 0;
  private atWorkSince = 0;
  private beating: Promise<void> | undefined;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('checker contact', () => this.beat().then(() => this.everyMs));
  }

  /** The time, once any downtime before it is known. */
  async clock(): Promise<Clock> {
    if (this.wasAway()) await this.beat();
    return { now: Date.now(), atWorkSince: this.atWorkSince };
  }

  private wasAway(): boolean {
    return Date.now() - this.lastBeat > DOWNTIME_MS;
  }

  private beat(): Promise<void> {
    return (this.beating ??= this.record().finally(() => (this.beating = undefined)));
  }

  private async record(): Promise<void> {
    // Before the new contact, which would hide the gap if this process died in between.
    if (this.wasAway()) await this.lookBack(await lastContact(this.database, ANY_CHECKER));
    const began = Date.now();
    const names = [ANY_CHECKER, ...this.installation.pools.map(checkerOf)];
    const [before] = await Promise.all(names.map((name) => recordContact(this.database, name)));
    // That call may itself have waited out an outage.
    if (Date.now() - began > DOWNTIME_MS / 2) await this.lookBack(before);
    this.lastBeat = Date.now();
  }

  private async lookBack(contact: Date | undefined): Promise<void> {
    if (!contact || Date.now() - contact.getTime() > DOWNTIME_MS) {
      const runbooks = await currentRunbooks(this.database);
      const matters = runbooks.some(({ definition }) => definition.health?.productivity);
      if (contact && matters) await this.log.execute(recordGap, contact);
      await recordContact(this.database, RESUMED);
    }
    this.atWorkSince = (await lastContact(this.database, RESUMED))?.getTime() ?? 0;
  }
}
