import type { Logger } from '#libs/platform';

const QUIET_MS = 60_000;

/** Warns of what may happen a thousand times a second: once a minute, with a count. */
export class Tally {
  private readonly counts = new Map<string, number>();
  private quietUntil = 0;

  constructor(private readonly logger: Logger) {}

  count(what: string, times = 1): void {
    if (times > 0) this.counts.set(what, (this.counts.get(what) ?? 0) + times);
  }

  report(): void {
    if (this.counts.size === 0 || performance.now() < this.quietUntil) return;
    for (const [what, times] of this.counts) this.logger.warn(`${times} ${what}.`);
    this.counts.clear();
    this.quietUntil = performance.now() + QUIET_MS;
  }
}
