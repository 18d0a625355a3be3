/** What a runner has produced lately. It forgets what is older than `keptMs`. */
export class Tally {
  private readonly times: number[] = [];
  /** All that was produced before the run with the same index. */
  private readonly before: number[] = [];
  private total = 0;

  constructor(private readonly keptMs: number) {}

  add(time: number, produced: number): void {
    if (produced === 0) return;
    this.times.push(Math.max(time, this.times.at(-1) ?? 0));
    this.before.push(this.total);
    this.total += produced;
    const old = this.firstFrom(time - this.keptMs);
    if (old * 2 < this.times.length) return;
    this.times.splice(0, old);
    this.before.splice(0, old);
  }

  since(time: number): number {
    return this.total - (this.before[this.firstFrom(time)] ?? this.total);
  }

  private firstFrom(time: number): number {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.times[middle] as number) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
