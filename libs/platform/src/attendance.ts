/** Since when a loop has been at work without a break. What it missed before that is nobody else's fault. */
export class Attendance {
  private since = 0;
  private lastLook = 0;

  /** A longer gap than `downtimeMs` between two looks is a break. */
  constructor(private readonly downtimeMs: number) {}

  /** Records a look, and returns the time of the first one since the last break. */
  look(now: number): number {
    if (now - this.lastLook > this.downtimeMs) this.since = now;
    this.lastLook = now;
    return this.since;
  }
}
