import { createHash } from 'node:crypto';

/** Chance that a seed decides. Each `purpose` has a sequence of its own, so timing in one cannot shift another. */
export class Dice {
  private throws = 0;

  constructor(
    private readonly seed: number,
    private readonly purpose: string,
  ) {}

  /** From 0, and below 1. */
  fraction(): number {
    const hash = createHash('sha256').update(`${this.seed} ${this.purpose} ${this.throws++}`).digest();
    return hash.readUInt32BE() / 2 ** 32;
  }

  /** A whole number. Both ends are included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const ranked = items.map((item) => ({ item, rank: this.fraction() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
