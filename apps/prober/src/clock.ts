import type { Logger } from '#libs/platform';

/** A `Date` header is in whole seconds, and a server may reuse one for a moment. */
const TOLERANCE_MS = 2000;

/** The control plane's time, by which slots, windows and signatures are judged. */
export class Clock {
  private offsetMs = 0;

  constructor(private readonly logger: Logger) {}

  now(): number {
    return Date.now() + this.offsetMs;
  }

  /** Takes the `Date` of the reply to a request that went out at `sentAt`, by this clock. */
  compare(date: string | undefined, sentAt: number): void {
    const theirs = Date.parse(date ?? '') + 500;
    if (!(theirs < sentAt - TOLERANCE_MS || theirs > this.now() + TOLERANCE_MS)) return;
    const offsetMs = theirs - Date.now();
    this.offsetMs = Math.abs(offsetMs) < TOLERANCE_MS ? 0 : offsetMs;
    if (this.offsetMs === 0) return this.logger.info("This host's clock agrees with the control plane's again.");
    const gap = `${Math.round(Math.abs(offsetMs) / 1000)}s ${offsetMs > 0 ? 'behind' : 'ahead of'}`;
    this.logger.warn(`This host's clock is ${gap} the control plane's. The prober allows for it; turn on NTP on both.`);
  }
}
