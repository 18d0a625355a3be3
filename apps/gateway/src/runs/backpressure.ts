import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LIMITS } from '#libs/contracts';
import { Database, lagsOf } from '#libs/event-log';
import { TooMany } from '../http/too-many';

/** A page waits for the one, and a read for the other. */
const WATCHED = ['alerter', 'projector'] as const;
const TRIGGERS_BETWEEN_LOOKS = 1000;
const PATIENCE_MS = 10_000;
const POLL_MS = 50;

/** Holds batches of triggers back while a service is far behind the log, since they can be appended faster than read. */
@Injectable()
export class Backpressure {
  private sinceLook = 0;
  private waiting: Promise<void> | undefined;
  /** Where a service was found standing. Holding work back would not help it. */
  private readonly stuckAt = new Map<string, number>();

  constructor(private readonly database: Database) {}

  async admit(triggers: number): Promise<void> {
    if ((this.sinceLook += triggers) < TRIGGERS_BETWEEN_LOOKS) return;
    await (this.waiting ??= this.caughtUp().finally(() => (this.waiting = undefined)));
    this.sinceLook = 0;
  }

  private async caughtUp(): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    const atFirst = await this.farBehind();
    let behind = atFirst;
    while (behind.size > 0 && Date.now() < deadline) {
      await delay(POLL_MS);
      behind = await this.farBehind();
    }
    for (const [service, cursor] of behind) {
      if (cursor !== atFirst.get(service))
        throw new TooMany(`The ${service} is over ${LIMITS.eventsBehind} events behind, so batches must wait.`, 1);
      this.stuckAt.set(service, cursor);
    }
  }

  /** Their cursors. */
  private async farBehind(): Promise<Map<string, number>> {
    const { head, lags } = await lagsOf(this.database);
    return new Map(
      WATCHED.map((service) => [service, head - (lags[service] ?? 0)] as const).filter(
        ([service, cursor]) => head - cursor > LIMITS.eventsBehind && cursor !== this.stuckAt.get(service),
      ),
    );
  }
}
