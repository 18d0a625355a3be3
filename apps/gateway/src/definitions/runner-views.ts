import { Injectable } from '@nestjs/common';
import type { Page, Role, Runner } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { expectedSlot, watchStream } from '#libs/pings';
import { ReadModels, type Paging } from '#libs/read-models';
import { noSuchRunner, readSettings } from '#libs/runs';

/** Runners as a caller may see them. Ping URLs are secret, so no read model holds them. */
@Injectable()
export class RunnerViews {
  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  async page(role: Role, paging?: Paging): Promise<Page<Runner>> {
    const page = await this.models.runners(paging);
    return { ...page, items: await Promise.all(page.items.map((runner) => this.completed(role, runner))) };
  }

  async one(role: Role, name: string): Promise<Runner> {
    const runner = await this.models.runner(name.toLowerCase());
    if (!runner) throw noSuchRunner(name);
    return this.completed(role, runner);
  }

  private async completed(role: Role, runner: Runner): Promise<Runner> {
    if (!runner.definition.external) return runner;
    const [watch, settings] = await this.log.query(
      (read) => [read(watchStream, runner.name), readSettings(read)] as const,
    );
    const slot = expectedSlot(watch);
    const next_slot = slot === null ? null : new Date(slot).toISOString();
    // Whoever has the URL can make runs, which a token for reading must not.
    if (role === 'read') return { ...runner, next_slot };
    return {
      ...runner,
      next_slot,
      ...this.installation.pings.urls(settings.public_url ?? this.installation.url, runner.name),
    };
  }
}
