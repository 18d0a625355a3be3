import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Broker } from '#libs/bus';
import { tickStaleMs } from '#libs/checks';
import { TICK_SUBJECT, type Tick } from '#libs/contracts';
import { Database, headOf } from '#libs/event-log';
import { Loops } from '#libs/platform';

/** For an alerter that is not there yet. */
const RETRY_MS = 2000;

/** Tells the alerter that the scheduler is at work. The outside heartbeat stops when that ends. */
@Injectable()
export class Ticker implements OnApplicationBootstrap {
  private readonly everyMs = tickStaleMs() / 4;
  private position = 0;

  constructor(
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('ticker', () => this.tick());
  }

  private async tick(): Promise<number> {
    if (this.loops.all.some(({ name, failure }) => failure !== undefined && name !== 'ticker')) return this.everyMs;
    const head = await headOf(this.database);
    const tick: Tick = { position: Math.min(this.position, head) };
    const { connection } = await this.broker.link();
    // An alerter that is away is no fault of this process.
    const answer = await connection.request(TICK_SUBJECT, JSON.stringify(tick)).catch(() => undefined);
    if (!answer) return Math.min(RETRY_MS, this.everyMs);
    this.position = head;
    return this.everyMs;
  }
}
