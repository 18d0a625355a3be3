import assert from 'node:assert';

/** Numbers the jobs that are sent, and checks that each ran exactly once. */
export class Tally {
  private sent = 0;
  private readonly seen = new Set<number>();

  next(): number {
    return ++this.sent;
  }

  ran(job: number): void {
    if (this.seen.has(job)) process.exit(1);
    this.seen.add(job);
  }

  get allRan(): boolean {
    return this.seen.size === this.sent;
  }

  check(): void {
    assert(this.allRan, 'Not every job ran.');
  }
}
