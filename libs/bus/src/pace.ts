const WINDOW_MS = 1000;
const FLOOD_EVENTS = 1000;

/** A full batch of probe attempts is this large, and takes a consumer as long as a hundred ordinary events. */
const LARGE_BYTES = 8192;
const LARGE_WEIGHT = 100;

/** How many events one of this size counts as. */
export const weightOf = (bytes: number): number => (bytes < LARGE_BYTES ? 1 : LARGE_WEIGHT);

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
