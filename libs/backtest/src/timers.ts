/** Named timers on a clock that is only simulated. */
export class Timers {
  private readonly timers = new Map<string, { due: number; act: () => void }>();
  /** No timer is earlier. Most are put off before they come due, so this saves looking at them all. */
  private earliest = Infinity;

  set(name: string, due: number, act: () => void): void {
    this.timers.set(name, { due, act });
    this.earliest = Math.min(this.earliest, due);
  }

  clear(name: string): void {
    this.timers.delete(name);
  }

  /** Takes out the earliest one that is due by `time`. Among equals the name decides, so that every run agrees. */
  take(time: number): { due: number; act: () => void } | undefined {
    if (this.earliest > time) return undefined;
    let first: string | undefined;
    this.earliest = Infinity;
    for (const [name, { due }] of this.timers) {
      if (due > this.earliest || (due === this.earliest && name > (first ?? name))) continue;
      first = name;
      this.earliest = due;
    }
    if (first === undefined || this.earliest > time) return undefined;
    const timer = this.timers.get(first);
    this.timers.delete(first);
    return timer;
  }
}
