const MINUTE_MS = 60_000;

/** Counts each sender's requests, a minute at a time. */
export class RateLimit {
  private began = -Infinity;
  private counts = new Map<string, number>();

  constructor(readonly perMinute: number) {}

  /** Counts a request, and says whether it is within the limit. */
  admits(sender: string): boolean {
    const count = this.countOf(sender) + 1;
    this.counts.set(sender, count);
    return count <= this.perMinute;
  }

  countOf(sender: string): number {
    const now = performance.now();
    if (now - this.began >= MINUTE_MS) [this.began, this.counts] = [now, new Map<string, number>()];
    return this.counts.get(sender) ?? 0;
  }

  /** Until every count starts again. */
  secondsLeft(): number {
    return Math.max(1, Math.ceil((this.began + MINUTE_MS - performance.now()) / 1000));
  }
}
