import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Broker, findFeed, type Link } from '#libs/bus';
import { TICK } from '#libs/checks';
import { TICK_SUBJECT, type Tick } from '#libs/contracts';
import { Database, lagsOf, recordContact } from '#libs/event-log';
import { Loops } from '#libs/platform';

const RESUBSCRIBE_MS = 100;

/** Notes each tick of the scheduler's that finds the work before it carried and consumed. */
@Injectable()
export class TickListener implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('tick listener', (stopping) => this.listen(stopping));
  }

  private async listen(stopping: AbortSignal): Promise<number> {
    const link = await this.broker.link();
    const ticks = link.connection.subscribe(TICK_SUBJECT, { queue: 'alerter' });
    const end = (): void => ticks.unsubscribe();
    stopping.addEventListener('abort', end);
    try {
      if (stopping.aborted) return 0;
      for await (const message of ticks) {
        message.respond();
        if (await this.isFlowing(link, message.json<Tick>())) await recordContact(this.database, TICK);
      }
      return RESUBSCRIBE_MS;
    } finally {
      stopping.removeEventListener('abort', end);
      end();
    }
  }

  private async isFlowing(link: Link, { position }: Tick): Promise<boolean> {
    if (this.loops.all.some(({ failure }) => failure !== undefined)) return false;
    const [{ head, lags }, feed] = await Promise.all([lagsOf(this.database), findFeed(link)]);
    const reached = [feed?.position ?? 0, head - (lags.scheduler ?? head), head - (lags.alerter ?? head)];
    return Math.min(...reached) >= position;
  }
}
