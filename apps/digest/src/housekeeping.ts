import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Broker } from '#libs/bus';
import { messageOf } from '#libs/contracts';
import { Database, EventLog, Outage } from '#libs/event-log';
import { Installation } from '#libs/host';
import { Loops, wholeNumberVariable } from '#libs/platform';
import { Gauge, sweep } from '#libs/retention';
import { judgeDisk, recordSize } from '#libs/storage';

/** A new installation fills its first tables and takes its first files, which is no measure of a day. */
const SETTLING_MS = 600_000;
/** A sweep reads a whole day before it can fail, so it is not tried again at a loop's usual pace. */
const SWEEP_RETRY_MS = 60_000;

/** Watches the database's disk, and deletes what is past the retention. */
@Injectable()
export class Housekeeping implements OnApplicationBootstrap {
  private readonly gauge = new Gauge();
  private readonly diskEveryMs = wholeNumberVariable('MIDWATCH_DISK_EVERY_MS', 60_000, 100, 86_400_000);
  private readonly sweepEveryMs = wholeNumberVariable('MIDWATCH_RETENTION_EVERY_MS', 3_600_000, 100, 86_400_000);
  private readonly startedAt = Date.now();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly broker: Broker,
    private readonly loops: Loops,
    private readonly installation: Installation,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('disk watch', () => this.measure().then(() => this.diskEveryMs));
    this.loops.start('retention', (stopping) => this.sweep(stopping));
  }

  private async measure(): Promise<void> {
    const space = await this.gauge.measure(this.database);
    await this.log.execute(judgeDisk, space);
    if (Date.now() - this.startedAt > SETTLING_MS) await this.log.execute(recordSize, space.database);
  }

  private async sweep(stopping: AbortSignal): Promise<number> {
    const { database, log, broker } = this;
    try {
      await sweep({ database, log, broker }, stopping);
      return this.sweepEveryMs;
    } catch (error) {
      const level = error instanceof Outage || stopping.aborted ? 'debug' : 'error';
      this.installation.logger[level](`Retention stopped, and will go on later: ${messageOf(error)}`);
      return Math.min(this.sweepEveryMs, SWEEP_RETRY_MS);
    }
  }
}
