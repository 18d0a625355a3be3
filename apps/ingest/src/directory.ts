import { Injectable } from '@nestjs/common';
import { Database, allStreams } from '#libs/event-log';
import { Installation } from '#libs/host';
import { pingNotFound, watchStream, type Address } from '#libs/pings';

/** Finds the runner that a ping is for. A name never changes its UUID, so nothing here goes stale. */
@Injectable()
export class Directory {
  private readonly runners = new Map<string, string>();
  private readonly listed = new Set<string>();
  private listing: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly installation: Installation,
  ) {}

  async runnerAt(address: Address): Promise<string> {
    const { pings } = this.installation;
    if ('slug' in address) {
      if (!pings.isKey(address.key)) throw pingNotFound();
      return address.slug;
    }
    const { uuid } = address;
    if (!pings.isOwn(uuid)) throw pingNotFound();
    // A listing that is under way may have begun before this runner was saved.
    if (!this.runners.has(uuid)) await this.listing;
    if (!this.runners.has(uuid)) await (this.listing ??= this.list().finally(() => (this.listing = undefined)));
    const runner = this.runners.get(uuid);
    if (runner === undefined) throw pingNotFound();
    return runner;
  }

  private async list(): Promise<void> {
    for await (const watches of allStreams(this.database, watchStream)) {
      for (const { id } of watches.filter((watch) => !this.listed.has(watch.id))) {
        this.runners.set(this.installation.pings.uuidOf(id), id);
        this.listed.add(id);
      }
    }
  }
}
