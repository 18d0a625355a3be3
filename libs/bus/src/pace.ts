const WINDOW_MS = 1000;
const FLOOD_EVENTS = 1000;

/** Tells whether events are coming in a flood: over a thousand in this second or the last. */
export class Pace {
  private windowStart = 0;
  private events = 0;
  private floodUntil = 0;

  count(events: number): void {
    const now = performance.now();
    if (now - this.windowStart > WINDOW_MS) [this.windowStart, this.events] = [now, 0];
    this.events += events;
    if (this.events >= FLOOD_EVENTS) this.floodUntil = this.windowStart + 2 * WINDOW_MS;
  }

  get isFlood(): boolean {
    return performance.now() < this.floodUntil;
  }
}
