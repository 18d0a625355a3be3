const { floor, imul } = Math;

/** A seeded source of chance. */
export class Random {
  constructor(private state: number) {}

  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const first = imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    const second = imul(first ^ (first >>> 15), 0x735a2d97);
    return ((second ^ (second >>> 15)) >>> 0) / 2 ** 32;
  }

  between(least: number, most: number): number {
    return least + floor(this.next() * (most - least + 1));
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  pick<Value>(values: readonly Value[]): Value {
    return values[this.between(0, values.length - 1)] as Value;
  }

  word(syllables: number): string {
    const syllable = (): string =>
      this.pick([...'bcdfghklmnprstvwz']) + this.pick([...'aeiou']) + this.pick(['', '', 'n', 'r', 'l', 's']);
    return Array.from({ length: syllables }, syllable).join('');
  }

  shuffled<Value>(values: Value[]): Value[] {
    return values
      .map((value) => ({ value, place: this.next() }))
      .sort((a, b) => a.place - b.place)
      .map(({ value }) => value);
  }
}
