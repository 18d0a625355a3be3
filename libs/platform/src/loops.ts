import { messageOf } from '#libs/contracts';
import type { Logger } from './logger';
import { Wakeup } from './wakeup';

const RETRY_MS = 500;
/** A loop that fails once and then recovers is routine, as after a broker's restart. */
const FAILURES_TO_ALARM = 3;
/** A step that has run this much longer than the last one took to fail has recovered, though it may never return. */
const RECOVERED_AFTER_MS = 2000;
/** No call waits longer than this for a server. A step that failed later had been working. */
const SLOWEST_FAILURE_MS = 60_000;

/** One turn of a loop. It resolves to the milliseconds until the next, and returns soon after `stopping` aborts. */
type Step = (stopping: AbortSignal) => Promise<number>;

/** A task that repeats until it is stopped, and outlives its own failures. */
export class Loop {
  /** Why it keeps failing, if it does. */
  failure: string | undefined;
  private failures = 0;
  private readonly wakeup = new Wakeup();
  private readonly stopping = new AbortController();
  private readonly ended: Promise<void>;

  constructor(
    readonly name: string,
    step: Step,
    private readonly logger: Logger,
  ) {
    this.ended = this.run(step);
  }

  wake(): void {
    this.wakeup.wake();
  }

  stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    return this.ended;
  }

  private async run(step: Step): Promise<void> {
    const { signal } = this.stopping;
    let failedAfterMs = 0;
    while (!signal.aborted) {
      const began = performance.now();
      const recovery =
        this.failures > 0 ? setTimeout(() => this.recover(), failedAfterMs + RECOVERED_AFTER_MS) : undefined;
      let pause = RETRY_MS;
      try {
        pause = await step(signal);
        this.recover();
      } catch (error) {
        failedAfterMs = Math.min(performance.now() - began, SLOWEST_FAILURE_MS);
        if (!signal.aborted) this.fail(messageOf(error));
      }
      clearTimeout(recovery);
      if (pause > 0 && !signal.aborted) await this.wakeup.sleep(pause);
    }
  }

  private fail(message: string): void {
    this.failures += 1;
    this.logger.debug(`${this.name}: ${message}`);
    if (this.failures < FAILURES_TO_ALARM || message === this.failure) return;
    this.failure = message;
    this.logger.error(`${this.name} is failing, and keeps trying: ${message}`);
  }

  private recover(): void {
    if (this.failure !== undefined) this.logger.info(`${this.name} works again`);
    this.failures = 0;
    this.failure = undefined;
  }
}

/** Every loop of a process, so that `/health` can see them and shutdown can end them. */
export class Loops {
  readonly all: Loop[] = [];

  constructor(private readonly logger: Logger) {}

  start(name: string, step: Step): Loop {
    const loop = new Loop(name, step, this.logger);
    this.all.push(loop);
    return loop;
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map((loop) => loop.stop()));
  }
}
