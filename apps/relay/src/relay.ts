import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Broker } from '#libs/bus';
import { Database, Leadership, LogTail } from '#libs/event-log';
import { Installation } from '#libs/host';
import { Loops, type Loop } from '#libs/platform';
import { keepCopies } from './copies';
import { deadLetters } from './dead-letters';
import type { Duty } from './duty';
import { FeedRelay } from './feed-relay';
import { relayQueue } from './queue-relay';
import { StallWatch } from './stall-watch';
import { sweepWork, work } from './work';

const STANDBY_MS = 1000;

/** Carries the log into the three streams. Each has a cursor and a loop of its own, so none holds up another. */
@Injectable()
export class Relay implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly leadership: Leadership;
  private running: Loop[] = [];

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly tail: LogTail,
    private readonly loops: Loops,
  ) {
    this.leadership = new Leadership(database, 'relay');
  }

  onApplicationBootstrap(): void {
    const feed = new FeedRelay(this.installation.logger);
    const stalls = new StallWatch(this.installation.logger);
    this.running = [
      this.start('relay of work', (duty) => relayQueue(work, duty)),
      this.start('relay of events', (duty) => feed.relay(duty)),
      this.start('relay of dead letters', (duty) => relayQueue(deadLetters, duty)),
      this.start('sweep of waiting runs', sweepWork),
      this.start('watch for stalled runs', (duty) => stalls.look(duty)),
      this.start('copies of the streams', keepCopies),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    const stopped = Promise.all(this.running.map((loop) => loop.stop()));
    this.tail.hint();
    await stopped;
    this.leadership.release();
  }

  private start(name: string, step: (duty: Duty) => Promise<number>): Loop {
    return this.loops.start(name, async (stopping) => {
      const deposed = await this.leadership.acquire();
      if (!deposed) return STANDBY_MS;
      const link = await this.broker.link();
      const onDuty = (): boolean => !stopping.aborted && !deposed.aborted && !link.closed.aborted;
      return step({ link, sql: this.database, tail: this.tail, onDuty });
    });
  }
}
