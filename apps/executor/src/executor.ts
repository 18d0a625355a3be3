import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Broker, WorkConsumer } from '#libs/bus';
import type { Lane } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { Loops, wholeNumberVariable, type Loop } from '#libs/platform';
import { readSettings } from '#libs/runs';
import { Attempts } from './attempts';
import { LeaseKeeper } from './lease-keeper';

/** How long attempts that were cut short get to be recorded. After that their leases settle it. */
const RECORDING_MS = 2500;
const SETTINGS_MS = 3000;

/** Takes the runs of its pools. Asked to stop, it takes no more and lets those under way finish. */
@Injectable()
export class Executor implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly defaultDrainMs = wholeNumberVariable('MIDWATCH_DRAIN_TIMEOUT_MS', 60_000, 0, 86_400_000);
  private readonly capacity: Record<Lane, number> = {
    command: wholeNumberVariable('MIDWATCH_CONCURRENCY', 64, 1, 10_000),
    builtin: 1500,
  };
  private consuming: Loop[] = [];

  constructor(
    private readonly installation: Installation,
    private readonly broker: Broker,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly attempts: Attempts,
    private readonly leases: LeaseKeeper,
  ) {}

  onApplicationBootstrap(): void {
    this.consuming = this.installation.pools.flatMap((pool) =>
      (['command', 'builtin'] as const).map((lane) => {
        const consumer = new WorkConsumer(this.broker, { pool, lane }, this.capacity[lane], (runId, taker) =>
          this.attempts.take(runId, taker),
        );
        return this.loops.start(`${lane}s of pool ${pool}`, (stopping) => consumer.consume(stopping));
      }),
    );
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.consuming.map((loop) => loop.stop()));
    const { count } = this.attempts;
    const drainMs = count > 0 ? await this.drainMs() : 0;
    if (count > 0) {
      // `up` waits this long for it.
      process.send?.({ drainMs }, undefined, undefined, () => undefined);
      const runs = `${count} ${count === 1 ? 'run' : 'runs'}`;
      this.installation.logger.info(
        `Taking no more runs, and giving the ${runs} under way up to ${drainMs} ms. A second signal ends the wait.`,
      );
    }
    const patience = delay(drainMs, undefined, { signal: this.installation.hurry.signal }).catch(() => undefined);
    await Promise.race([this.attempts.allEnded(), patience]);
    this.leases.killAll();
    await Promise.race([this.attempts.allEnded(), delay(RECORDING_MS)]);
  }

  /** `drain_timeout`, unless it is not set or PostgreSQL is away. */
  private async drainMs(): Promise<number> {
    const patience = delay(SETTINGS_MS, undefined, { signal: this.installation.hurry.signal, ref: false });
    const settings = await Promise.race([this.log.query(readSettings), patience]).catch(() => undefined);
    return settings?.drain_timeout === undefined ? this.defaultDrainMs : settings.drain_timeout * 1000;
  }
}
