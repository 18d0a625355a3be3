import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database, EventLog, allStreams, lastContact, recordContact } from '#libs/event-log';
import { monitorStream, proberStream } from '#libs/monitors';
import { noticeDowntime, watchStream } from '#libs/pings';
import { Loops } from '#libs/platform';
import { runbookStream } from '#libs/runs';

const CONTACT = 'ingest';
const BEAT_MS = 2000;
/** After a start or an outage, pings were refused, unless another replica was beating. */
const REFUSING_MS = BEAT_MS + 1000;
/** A process that was only held up still finds the pings that waited for it. */
const HELD_UP_MS = 8000;

/** Shows that some replica is taking pings and attempts, and records each stretch in which none was. */
@Injectable()
export class Presence implements OnApplicationBootstrap {
  private lastBeat: number | undefined;
  private beating: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('presence', () => this.beat().then(() => BEAT_MS));
  }

  /** Resolves once any downtime before now is in the log, so that no job, monitor or prober is blamed for it. */
  async confirm(): Promise<void> {
    if (this.toleratedMs() !== undefined) await this.beat();
  }

  /** The silence that is no downtime. Undefined while this replica's own beats leave no doubt. */
  private toleratedMs(): number | undefined {
    if (this.lastBeat === undefined) return REFUSING_MS;
    return Date.now() - this.lastBeat > HELD_UP_MS ? HELD_UP_MS : undefined;
  }

  private beat(): Promise<void> {
    return (this.beating ??= this.record().finally(() => (this.beating = undefined)));
  }

  private async record(): Promise<void> {
    try {
      const toleratedMs = this.toleratedMs();
      // Before the new contact, which would hide the gap if this process died in between.
      if (toleratedMs !== undefined) await this.lookBack(toleratedMs);
      const before = await recordContact(this.database, CONTACT);
      // That call may itself have waited out an outage.
      if (toleratedMs === undefined && before && this.toleratedMs() !== undefined)
        await this.notice(before.getTime(), HELD_UP_MS);
      this.lastBeat = Date.now();
    } catch (error) {
      this.lastBeat = undefined;
      throw error;
    }
  }

  private async lookBack(toleratedMs: number): Promise<void> {
    const since = (await lastContact(this.database, CONTACT))?.getTime() ?? (await this.firstExpectation());
    await this.notice(since, toleratedMs);
  }

  private async notice(since: number, toleratedMs: number): Promise<void> {
    if (Date.now() - since > toleratedMs && (await this.expectsAnything()))
      await this.log.execute(noticeDowntime, { since, toleratedMs });
  }

  /** External jobs and monitors may have been saved before any replica ever ran. */
  private async firstExpectation(): Promise<number> {
    let first = Infinity;
    for await (const watches of allStreams(this.database, watchStream)) {
      for (const { state } of watches) if (state.rules) first = Math.min(first, state.after);
    }
    for await (const monitors of allStreams(this.database, monitorStream)) {
      for (const { state } of monitors) if (state.history) first = Math.min(first, state.history.rules.first);
    }
    return first;
  }

  private async expectsAnything(): Promise<boolean> {
    for await (const runbooks of allStreams(this.database, runbookStream)) {
      if (
        runbooks.some(
          ({ state }) => state && !state.removed && (state.definition.external ?? state.definition.schedule),
        )
      )
        return true;
    }
    for await (const probers of allStreams(this.database, proberStream)) {
      if (probers.some(({ state }) => state?.status === 'enrolled')) return true;
    }
    for await (const monitors of allStreams(this.database, monitorStream)) {
      if (monitors.some(({ state }) => state.status === 'active')) return true;
    }
    return false;
  }
}
