import { Injectable } from '@nestjs/common';
import { STATUS_PAGE_LIMITS } from '#libs/contracts';
import { wholeNumberVariable } from '#libs/platform';
import { ReadModels, publicEntries } from '#libs/read-models';
import type { Badged } from './badge';
import { statusPage } from './page';

interface View {
  page: Buffer;
  /** By the end of the badge's path, as in `monitors/api.svg`. */
  badges: Map<string, Badged>;
}

/** The one reading behind the page and every badge. However many strangers ask, the database is asked once in a while. */
@Injectable()
export class Board {
  readonly cacheMs = wholeNumberVariable('MIDWATCH_STATUS_CACHE_MS', 5000, 0, 3_600_000);
  private reading: Promise<View | undefined> | undefined;

  constructor(private readonly models: ReadModels) {}

  /** Undefined when it cannot be read: an old view could show green through an outage. */
  view(): Promise<View | undefined> {
    return (this.reading ??= this.read()
      .catch(() => undefined)
      .finally(() => setTimeout(() => (this.reading = undefined), this.cacheMs).unref()));
  }

  private async read(): Promise<View> {
    const now = Date.now();
    const { entries, total } = await publicEntries(this.models, STATUS_PAGE_LIMITS.entries, now);
    const badges = new Map<string, Badged>();
    for (const { kind, name, title, state, uptime } of entries) {
      const { days, incidents, ...shares } = uptime;
      badges.set(`${kind}s/${name}.svg`, { title, state, shares });
    }
    return { page: Buffer.from(statusPage(entries, total, now)), badges };
  }
}
