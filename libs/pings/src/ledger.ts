import { NO_PROGRESS, derivedId, type AttemptResult, type EventData, type NewEvent } from '#libs/contracts';
import { lastSlots, type Cadence } from './cadence';
import { evolveWatch, type Started, type Watch } from './watch';

/** Slots that pass together each get a record, up to this many. One more record stands for all the older ones. */
const SLOTS_LISTED = 100;

export type Outcome = Pick<AttemptResult, 'status' | 'exit_code' | 'error'>;
type Run = Pick<Started, 'run_id' | 'revision' | 'slot'>;

export const iso = (ms: number): string => new Date(ms).toISOString();

/** The events of one decision about a watch, and the watch as they leave it. */
export class Ledger {
  readonly events: NewEvent[] = [];

  constructor(
    public watch: Watch,
    readonly now: number,
  ) {}

  begin(slot: number | null, details: Pick<EventData['run.observed'], 'rid' | 'missed'>): Run {
    const data = { ...this.nextRun(slot), ...details };
    this.add({ type: 'run.observed', subject: data.runner, data });
    return data;
  }

  end({ run_id, revision, slot }: Run, outcome: Outcome): void {
    const { runner } = this.watch;
    const produced = outcome.status === 'succeeded' ? 1 : 0;
    const failure_class = outcome.status === 'failed' ? 'unknown' : null;
    const result: AttemptResult = { ...NO_PROGRESS, ...outcome, produced, failure_class };
    this.add({
      type: 'runner.completed',
      subject: runner,
      data: { run_id, runner, revision, attempt: 1, trigger: 'ping', slot, ...result },
    });
  }

  fail(run: Run, error: string): void {
    this.end(run, { status: 'failed', exit_code: null, error });
  }

  /** Ends a run without blame. */
  letGo(run: Run, error: string): void {
    this.end(run, { status: 'cancelled', exit_code: null, error });
  }

  skip(slot: number, reason: string, until?: string): void {
    const data = { ...this.nextRun(slot), reason, until };
    this.add({ type: 'run.skipped', subject: data.runner, data });
  }

  /** The slots that are still open through a time. If they are too many, the oldest are skipped as one, for `why`. */
  openSlots(next: Cadence, through: number, why: string): number[] {
    const first = next(this.watch.after);
    if (first > through) return [];
    const slots = lastSlots(next, this.watch.after, through, SLOTS_LISTED);
    const until = slots[0] as number;
    if (until > first) this.skip(first, `every slot from this one until ${iso(until)}: ${why}`, iso(until));
    return slots;
  }

  add(event: NewEvent): void {
    this.events.push(event);
    this.watch = evolveWatch(this.watch, event, this.now);
  }

  private nextRun(slot: number | null): Run & { runner: string; trigger: 'ping' } {
    const { runner, revision, runs } = this.watch;
    return {
      run_id: derivedId('run', runner, 'ping', runs),
      runner,
      revision,
      trigger: 'ping',
      slot: slot === null ? null : iso(slot),
    };
  }
}
