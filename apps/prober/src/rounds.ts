import { setTimeout as delay } from 'node:timers/promises';
import type { Assignment, ManualCheck, ProbeAttempt } from '#libs/contracts';
import { runCheck } from '#libs/probes';
import { Canaries } from './canaries';
import type { Clock } from './clock';
import type { Outbox } from './outbox';
import type { Settings } from './settings';
import type { Tally } from './tally';
import { Timetable, type Slot } from './timetable';

/** A backlog starts this many checks in each turn of the event loop, so that they do not inflate each other's times. */
const STARTS_PER_TURN = 32;
/** The clock may be set meanwhile. */
const LONGEST_SLEEP_MS = 10_000;
const RETRY_PAUSE_MS = 1000;
const MANUAL_WINDOW_MS = 120_000;

/** Makes the attempts of each slot as it falls due, with one timer for all. */
export class Rounds {
  private readonly timetable = new Timetable();
  private readonly canaries: Canaries;
  private manualChecks = new Set<string>();
  private busy = 0;
  private timer: NodeJS.Timeout | undefined;
  private turn: NodeJS.Immediate | undefined;

  constructor(
    private readonly settings: Pick<Settings, 'concurrency' | 'vantage'>,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly outbox: Pick<Outbox, 'add'>,
    private readonly tally: Pick<Tally, 'count'>,
  ) {
    this.canaries = new Canaries(settings.vantage);
  }

  assign(assignments: Assignment[]): void {
    this.timetable.assign(assignments);
    this.startSoon();
  }

  /** Polls repeat a manual check until it is answered. Each is made once. */
  checkNow(checks: ManualCheck[]): void {
    const begun = new Set<string>();
    for (const check of checks) {
      const key = `${check.check_id} ${check.monitor} ${check.probe}`;
      const assignment = this.timetable.find(check);
      if (!assignment) continue;
      begun.add(key);
      if (this.manualChecks.has(key)) continue;
      void this.attempt(assignment, 0, 1).then((attempt) =>
        this.outbox.add({ ...attempt, check_id: check.check_id }, this.clock.now() + MANUAL_WINDOW_MS),
      );
    }
    this.manualChecks = begun;
  }

  private startSoon(): void {
    this.turn ??= setImmediate(() => {
      this.turn = undefined;
      this.startDue();
    });
  }

  private startDue(): void {
    clearTimeout(this.timer);
    const now = this.clock.now();
    for (let started = 0; this.busy < this.settings.concurrency; started++) {
      if (started === STARTS_PER_TURN) return this.startSoon();
      const slot = this.timetable.take(now);
      if (!slot) {
        const sleepMs = Math.min(this.timetable.nextAt - now, LONGEST_SLEEP_MS);
        this.timer = setTimeout(() => this.startDue(), sleepMs).unref();
        return;
      }
      void this.probe(slot);
    }
  }

  private async probe({ assignment, slot, until, missed }: Slot): Promise<void> {
    this.tally.count('slots were missed: raise MIDWATCH_PROBER_CONCURRENCY, or give this prober less to do', missed);
    this.busy++;
    for (let number = 1; ; number++) {
      const attempt = await this.attempt(assignment, slot, number);
      this.outbox.add(attempt, until);
      if (attempt.passed || !(number < assignment.max_attempts)) break;
      await delay(Math.min(RETRY_PAUSE_MS, assignment.timeout_ms / 10, assignment.interval_ms / 10));
      if (this.clock.now() >= until || !this.timetable.find(assignment)) break;
    }
    if (this.busy-- === this.settings.concurrency) this.startSoon();
  }

  private async attempt(assignment: Assignment, slot: number, number: number): Promise<ProbeAttempt> {
    const { monitor, revision, probe, check, timeout_ms, canary_url } = assignment;
    const outcome = await runCheck(check, timeout_ms, this.settings.vantage);
    const attempt: ProbeAttempt = { monitor, revision, slot, probe, number, ...outcome };
    if (!attempt.passed && canary_url) attempt.canary_passed = await this.canaries.passes(canary_url, timeout_ms);
    return attempt;
  }
}
