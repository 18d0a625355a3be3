interface Waiter {
  weight: number;
  begin(): void;
}

interface Line {
  underWay: number;
  waitingWeight: number;
  /** In the order of arrival. */
  waiting: Set<Waiter>;
}

/** Lets so much of each client's work go on at once. The rest waits in that client's own line, and holds up no other. */
export class Turns {
  private readonly lines = new Map<string, Line>();

  constructor(
    private readonly mostAtOnce: number,
    private readonly mostWaiting: number,
  ) {}

  /**
   * Calls `begin` when the turn has come, which is often at once. Gives the function that ends the turn or leaves the
   * line, and may be called twice; or undefined if the line is full.
   */
  take(client: string, weight: number, begin: () => void): (() => void) | undefined {
    const line = this.lines.get(client) ?? { underWay: 0, waitingWeight: 0, waiting: new Set() };
    if (line.waitingWeight + weight > this.mostWaiting) return undefined;
    const waiter = { weight, begin };
    this.lines.set(client, line);
    line.waiting.add(waiter);
    line.waitingWeight += weight;
    this.advance(line);

    let isOver = false;
    return () => {
      if (isOver) return;
      isOver = true;
      if (line.waiting.delete(waiter)) line.waitingWeight -= weight;
      else line.underWay -= weight;
      if (line.underWay === 0 && line.waiting.size === 0) this.lines.delete(client);
      else this.advance(line);
    };
  }

  private advance(line: Line): void {
    for (const waiter of line.waiting) {
      if (line.underWay + waiter.weight > this.mostAtOnce) return;
      line.waiting.delete(waiter);
      line.waitingWeight -= waiter.weight;
      line.underWay += waiter.weight;
      waiter.begin();
    }
  }
}
