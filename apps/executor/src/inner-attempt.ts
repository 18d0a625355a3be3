import type { Surroundings } from '#libs/checks';
import { cut, LIMITS, mapStrings, NO_PROGRESS, storable, type AttemptResult, type Progress } from '#libs/contracts';
import type { OutputWriter } from '#libs/run-output';
import { failedWith, type Claim, type Ending } from './claim';
import type { HeldLease, Stoppable } from './lease-keeper';
import type { Work, Workbench } from './work';

const CLOCK_MS = 100;
/** It stops this long before its lease ends, so that no other attempt of the run can overlap it. */
const LEASE_MARGIN = 0.1;

type Stop = Pick<AttemptResult, 'status' | 'failure_class' | 'error'>;

/** One attempt of a skill or a built-in: its time limit, its lease's deadline, its output and its totals. */
export class InnerAttempt implements Stoppable, Workbench {
  private readonly aborter = new AbortController();
  readonly signal = this.aborter.signal;
  private totals: Progress = NO_PROGRESS;
  private stop: Stop | undefined;
  private killAt = Infinity;
  private printed = 0;

  constructor(
    private readonly lease: HeldLease,
    private readonly output: OutputWriter,
    readonly surroundings: Surroundings,
    readonly secrets: ReadonlyMap<string, string>,
  ) {}

  async run(work: Work, claim: Claim): Promise<Ending> {
    const seconds = claim.definition.max_runtime_seconds;
    const endsAt = performance.now() + seconds * 1000;
    // One long timer would overflow.
    const clock = setInterval(() => {
      if (performance.now() >= this.killAt) this.kill();
      if (performance.now() >= endsAt)
        this.abort({ status: 'timed_out', failure_class: 'unknown', error: `passed its time limit of ${seconds} s` });
    }, CLOCK_MS);
    const ending = await work.run(claim, this).catch((error: unknown) => failedWith(error, this.totals));
    clearInterval(clock);
    const result = { ...ending.result, ...(ending.result.status !== 'succeeded' && this.stop) };
    return {
      ...this.masked(ending),
      result: { ...result, error: this.clean(result.error), summary: this.clean(result.summary) },
    };
  }

  print(line: string): void {
    if (this.printed > LIMITS.outputHeadChars) return;
    const fits = this.printed + line.length < LIMITS.outputHeadChars;
    const text = `${fits ? storable(this.surroundings.mask(line)) : '[The output is over its limit. No more is kept.]'}\n`;
    this.output.write({ offset: this.printed, text });
    this.printed = fits ? this.printed + text.length : Infinity;
  }

  beat(note: string, totals?: Partial<Progress>): void {
    this.totals = { ...this.totals, ...totals };
    const heartbeat = { at: new Date().toISOString(), note: this.clean(note) };
    this.lease.progress = { ...this.totals, summary: this.clean(this.totals.summary), heartbeat };
    this.lease.hasNews = true;
  }

  extendLease(leaseLeftMs: number): void {
    this.killAt = performance.now() + leaseLeftMs * (1 - LEASE_MARGIN);
  }

  cancel(): void {
    this.abort({ status: 'cancelled', failure_class: null, error: 'cancelled' });
  }

  kill(): void {
    const error = 'stopped because its executor was stopping or had lost its lease';
    this.abort({ status: 'lost', failure_class: 'unknown', error });
  }

  private abort(stop: Stop): void {
    this.stop ??= stop;
    this.aborter.abort(new Error(stop.error ?? stop.status));
  }

  private masked({ outputs, deadItems }: Ending): Omit<Ending, 'result'> {
    const mask = (text: string): string => this.surroundings.mask(text);
    return {
      outputs: outputs?.map(({ target, title, body, key }) => ({
        target,
        title: mask(title),
        body: mask(body),
        key: key && mask(key),
      })),
      deadItems: deadItems?.map(({ item, reason }) => ({ item: mapStrings(item, mask), reason: this.clean(reason) })),
    };
  }

  private clean<Text extends string | null>(text: Text): Text {
    return (text && cut(storable(this.surroundings.mask(text)), LIMITS.textChars)) as Text;
  }
}
