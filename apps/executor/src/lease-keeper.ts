import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Database, EventLog, renewLeases, type Lease } from '#libs/event-log';
import { Loops, type Loop } from '#libs/platform';
import { gateStream, runStream, whyKilled } from '#libs/runs';
import type { Claim } from './claim';

/** Also how soon a cancel is noticed, and a heartbeat is stored. */
const TICK_MS = 500;
const IDLE_MS = 60_000;

export interface Stoppable {
  extendLease(leaseLeftMs: number): void;
  cancel(): void;
  /** At once. The attempt ends as `lost`. */
  kill(): void;
}

export interface HeldLease extends Lease {
  /** On the monotonic clock, and never later than the database's own record. */
  renewedAt: number;
  hasNews: boolean;
  work?: Stoppable;
}

/** Renews the leases of the attempts that run here, and passes on each cancel and kill. */
@Injectable()
export class LeaseKeeper implements OnApplicationBootstrap {
  private readonly held = new Set<HeldLease>();
  private loop: Loop | undefined;
  private asleep = false;
  private readonly cancelled = new WeakSet<HeldLease>();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.loops.start('lease keeper', async () => {
      this.asleep = this.held.size === 0;
      if (this.asleep) return IDLE_MS;
      const due = [...this.held].filter((lease) => lease.hasNews || this.isAging(lease));
      await Promise.all([this.renew(due), ...[...this.held].map((lease) => this.checkCancel(lease))]);
      return Math.min(TICK_MS, this.log.leaseMs / 8);
    });
  }

  hold({ runId, run, leasedAt }: Claim): HeldLease {
    const lease = { id: runId, attempt: run.attempt, progress: null, renewedAt: leasedAt, hasNews: false };
    this.held.add(lease);
    if (this.asleep) this.loop?.wake();
    return lease;
  }

  release(lease: HeldLease): void {
    this.held.delete(lease);
  }

  timeLeft({ renewedAt }: HeldLease): number {
    return renewedAt + this.log.leaseMs - performance.now();
  }

  /** A claim that waited out an outage is renewed first. */
  async isGoodToStart(lease: HeldLease): Promise<boolean> {
    return !this.isAging(lease) || (await this.renew([lease])).has(lease.id);
  }

  killAll(): void {
    for (const { work } of this.held) work?.kill();
  }

  private isAging(lease: HeldLease): boolean {
    return this.timeLeft(lease) < this.log.leaseMs * 0.8;
  }

  private async renew(leases: HeldLease[]): Promise<Set<string>> {
    if (leases.length === 0) return new Set();
    const askedAt = performance.now();
    const asked = leases.map(({ id, attempt, progress }) => ({ id, attempt, progress }));
    for (const lease of leases) lease.hasNews = false;
    const renewed = await renewLeases(this.database, runStream, asked, this.log.leaseMs);
    for (const lease of leases) {
      if (renewed.has(lease.id)) {
        lease.renewedAt = askedAt;
        lease.work?.extendLease(this.timeLeft(lease));
      } else {
        lease.work?.kill();
      }
    }
    return renewed;
  }

  private async checkCancel(lease: HeldLease): Promise<void> {
    if (!lease.work || this.cancelled.has(lease)) return;
    const mustStop = await this.log.query((read) => {
      const run = read(runStream, lease.id);
      return run.phase === 'running' && (run.cancel ?? whyKilled(read(gateStream, run.runner))) !== null;
    });
    if (!mustStop) return;
    this.cancelled.add(lease);
    lease.work.cancel();
  }
}
