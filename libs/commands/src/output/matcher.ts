const ROOT = 0;

/**
 * An Aho-Corasick automaton: it finds any number of strings in one pass, and its state carries from chunk to chunk.
 * A state stands for the start of some string. It is kept in flat arrays, as a large heap slows every fork.
 */
export class Matcher {
  static readonly START = ROOT;
  /** For each state: the length of the longest string that ends there. */
  readonly matched: Int32Array;
  /** For each state: how many of the last characters may yet grow into a string. */
  readonly unfinished: Int32Array;
  private readonly parent: Int32Array;
  private readonly code: Uint16Array;
  private readonly fallback: Int32Array;
  /** A hash table of the states, by parent and code. */
  private readonly slots: Int32Array;

  constructor(strings: readonly string[]) {
    const size = strings.reduce((sum, string) => sum + string.length, 1);
    this.matched = new Int32Array(size);
    this.unfinished = new Int32Array(size);
    this.parent = new Int32Array(size);
    this.code = new Uint16Array(size);
    this.fallback = new Int32Array(size);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(size * 2)));

    // Level by level, so that the shorter state which each one falls back to is complete.
    let states = 1;
    let growing = strings.map((string) => ({ string, state: ROOT }));
    for (let depth = 0; growing.length > 0; depth++) {
      for (const entry of growing) {
        const code = entry.string.charCodeAt(depth);
        const slot = this.slotOf(entry.state, code);
        if (this.slots[slot] === ROOT) this.slots[slot] = this.addState(states++, entry.state, code);
        entry.state = this.slots[slot]!;
        if (entry.string.length === depth + 1) this.matched[entry.state] = depth + 1;
        else this.unfinished[entry.state] = depth + 1;
      }
      growing = growing.filter(({ string }) => string.length > depth + 1);
    }
  }

  step(from: number, code: number): number {
    for (let state = from; ; state = this.fallback[state]!) {
      const next = this.slots[this.slotOf(state, code)]!;
      if (next !== ROOT || state === ROOT) return next;
    }
  }

  private addState(state: number, parent: number, code: number): number {
    const fallback = parent === ROOT ? ROOT : this.step(this.fallback[parent]!, code);
    this.parent[state] = parent;
    this.code[state] = code;
    this.fallback[state] = fallback;
    this.matched[state] = this.matched[fallback]!;
    this.unfinished[state] = this.unfinished[fallback]!;
    return state;
  }

  /** Where that state is, or would go. */
  private slotOf(parent: number, code: number): number {
    const last = this.slots.length - 1;
    for (let slot = (Math.imul(parent, 0x9e3779b1) + code) & last; ; slot = (slot + 1) & last) {
      const state = this.slots[slot]!;
      if (state === ROOT || (this.parent[state] === parent && this.code[state] === code)) return slot;
    }
  }
}
