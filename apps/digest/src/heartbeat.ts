import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HEARTBEAT, TICK, forgetContacts, heartbeatIntervalMs, sendHeartbeat, tickStaleMs } from '#libs/checks';
import { Database, recordContact } from '#libs/event-log';
import { HealthCheck, Installation } from '#libs/host';
import { Loops } from '#libs/platform';
import { SecretStore } from '#libs/secrets';

/** How soon a URL that was set as a secret is seen. */
const UNSET_SLEEP_MS = 30_000;
const WITHHELD_SLEEP_MS = 5000;

/** Tells a service outside that Midwatch is at work. Its silence is what raises the alarm there. */
@Injectable()
export class Heartbeat implements OnApplicationBootstrap {
  private readonly intervalMs = heartbeatIntervalMs();
  private readonly tickStaleMs = tickStaleMs();
  private fault: string | undefined;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly secrets: SecretStore,
    private readonly health: HealthCheck,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('heartbeat', async () => Math.min(await this.beat(), this.intervalMs));
  }

  private async beat(): Promise<number> {
    const url = (await this.secrets.lookup())('MIDWATCH_HEARTBEAT_URL')?.trim();
    if (!url) {
      await forgetContacts(this.database, ...Object.values(HEARTBEAT));
      return UNSET_SLEEP_MS;
    }
    await recordContact(this.database, HEARTBEAT.set);
    if (!(await this.isAtWork())) return WITHHELD_SLEEP_MS;
    if (!(await this.takeTurn())) return this.intervalMs / 4;

    const began = Date.now();
    const fault = await sendHeartbeat(url);
    if (fault === undefined) await recordContact(this.database, HEARTBEAT.acknowledged);
    else await forgetContacts(this.database, HEARTBEAT.acknowledged);
    if (fault && fault !== this.fault) this.installation.logger.warn(`The heartbeat was not acknowledged: ${fault}.`);
    this.fault = fault;
    return began + this.intervalMs - Date.now();
  }

  private async isAtWork(): Promise<boolean> {
    const recent = "select from contacts where name = $1 and at > now() - $2 * interval '1 ms'";
    const ticks = await this.database.query(recent, [TICK, this.tickStaleMs]);
    return ticks.length > 0 && (await this.health.check()).status === 'ok';
  }

  /** Of several replicas, one sends in each interval. */
  private async takeTurn(): Promise<boolean> {
    const taken = await this.database.query(
      `insert into contacts values ($1, now()) on conflict (name) do update set at = excluded.at
       where contacts.at < now() - $2 * interval '1 ms' returning name`,
      [HEARTBEAT.sent, this.intervalMs * 0.9],
    );
    return taken.length > 0;
  }
}
