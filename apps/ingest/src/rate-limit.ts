const MINUTE_MS = 60_000;

/** Counts each sender's requests, a minute at a time. */
export class RateLimit {
  private minute = { began: 0, counts: new Map<string, number>() };

  constructor(private readonly perMinute: number) {}

  admits(sender: string): boolean {
    const now = performance.now();
    if (now - this.minute.began >= MINUTE_MS) this.minute = { began: now, counts: new Map() };
    const count = (this.minute.counts.get(sender) ?? 0) + 1;
    this.minute.counts.set(sender, count);
    return count <= this.perMinute;
  }
}
