import {
  costAt,
  readTab,
  reserveAhead,
  reserveCall,
  settleCalls,
  verdictOn,
  whyPassed,
  type OfAttempt,
  type Reservation,
  type Settlement,
  type Verdict,
  type WorstCase,
} from '#libs/runs';
import type { Books } from './books';

/** How often a waiting call looks for what other attempts have settled. */
const POLL_MS = 200;
/** Calls are a burst once this many were billed with no longer pause than `BURST_GAP_MS`. */
const BURST_CALLS = 8;
const BURST_GAP_MS = 100;
const MOST_SPARES = 64;
/** A conversation grows, so a spare is a little larger than the last call. */
const SPARE_GROWTH = 1.25;

interface ReservationEvents {
  /** A provider billed past a budget. */
  passed(reason: string): void;
  failed(error: unknown): void;
}

/**
 * One attempt's reservations. No call is sent without one that is committed. A commit takes longer than all else that
 * the meter does, so a burst of calls draws on spares that were reserved ahead, and is settled a batch at a time.
 */
export class Reservations {
  private numbered = 0;
  private spares: Reservation[] = [];
  private unsettled: Settlement[] = [];
  private readonly commits = new Set<Promise<void>>();
  private readonly sleepers = new Set<() => void>();
  private streak = 0;
  private lastAmount = 0;
  private batch = 0;
  private toppingUp = false;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly books: Books,
    private readonly attempt: OfAttempt,
    private readonly events: ReservationEvents,
  ) {}

  /** A spare that covers this call, if there is one. */
  takeSpare(worst: WorstCase): Reservation | undefined {
    const amount = costAt(worst, worst.limit);
    this.lastAmount = amount;
    const spare = this.spares[0];
    if (!spare) return undefined;
    if (spare.amount < amount) return void this.releaseSpares();
    this.spares.shift();
    return { ...spare, amount };
  }

  /** Waits while only other reservations are in the way. It gives `wait` only once `isWanted` is false. */
  async reserve(model: string, worst: WorstCase, isWanted: () => boolean): Promise<Verdict> {
    const command = { ...this.attempt, call: ++this.numbered, model, worst };
    for (;;) {
      this.flush();
      const verdict = await this.books.commit(reserveCall, command, (read) => verdictOn(read, command));
      if (verdict.kind !== 'wait' || !isWanted()) return verdict;
      this.endBurst();
      await this.sleep();
      if (!isWanted()) return verdict;
    }
  }

  /** Returns at once: the reply does not wait for its settlement. */
  settle(settlement: Settlement): void {
    this.unsettled.push(settlement);
    if (settlement.outcome !== 'billed' || this.sleepers.size > 0) return this.endBurst();
    this.streak += 1;
    this.pause = this.pause?.refresh() ?? setTimeout(() => this.endBurst(), BURST_GAP_MS).unref();
    if (this.spares.length > this.batch / 2) return;
    if (!this.toppingUp || this.spares.length === 0) this.flush();
    if (this.streak >= BURST_CALLS && !this.toppingUp) this.track(this.topUp());
  }

  wake(): void {
    for (const wake of this.sleepers) wake();
  }

  /** Resolves once all is settled. No call may be under way. */
  async close(): Promise<void> {
    this.endBurst();
    while (this.commits.size > 0) await Promise.all(this.commits);
  }

  private async topUp(): Promise<void> {
    this.toppingUp = true;
    const calls = Array.from({ length: Math.min(this.streak, MOST_SPARES) }, () => ++this.numbered);
    const { run_id, attempt } = this.attempt;
    const command = { run_id, attempt, calls, amount: Math.ceil(this.lastAmount * SPARE_GROWTH) };
    const granted = await this.books
      .commit(reserveAhead, command, (read) =>
        readTab(read, run_id, attempt).open.filter(({ call }) => calls.includes(call)),
      )
      .finally(() => (this.toppingUp = false));
    this.spares.push(...granted);
    this.batch = granted.length;
    if (this.streak < BURST_CALLS || granted.length === 0) this.endBurst();
  }

  private endBurst(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.streak = 0;
    this.releaseSpares();
  }

  private releaseSpares(): void {
    for (const { call } of this.spares.splice(0)) this.unsettled.push({ call, outcome: 'unused', cost: 0 });
    this.flush();
  }

  private flush(): void {
    if (this.unsettled.length === 0) return;
    const command = { ...this.attempt, settlements: this.unsettled.splice(0) };
    const settled = this.books.commit(settleCalls, command, (read) => whyPassed(read, this.attempt, new Date()));
    this.track(
      settled.then((passed) => {
        if (passed !== undefined) this.events.passed(passed);
        this.wake();
      }),
    );
  }

  private track(work: Promise<void>): void {
    const commit = work.catch((error: unknown) => this.events.failed(error)).finally(() => this.commits.delete(commit));
    this.commits.add(commit);
  }

  private sleep(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, POLL_MS);
      this.sleepers.add(wake);
    });
  }
}
