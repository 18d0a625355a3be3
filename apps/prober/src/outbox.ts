import { PROBE_LIMITS, messageOf, type AttemptVerdict, type ProbeAttempt } from '#libs/contracts';
import type { Logger } from '#libs/platform';
import type { Clock } from './clock';
import type { ControlPlane } from './control-plane';
import type { Tally } from './tally';

/** Attempts that end this close together travel together. */
const GATHER_MS = 250;
const RETRY_MS = 1000;
const IDLE_MS = 3_600_000;
const ENVELOPE_BYTES = 100;

const ADVICE: Partial<Record<AttemptVerdict, string>> = {
  early: 'attempts were refused as early: check the clocks',
  late: "attempts came after their slot's window closed",
  invalid: 'attempts were refused as invalid: run the same version of Midwatch on both hosts',
};

interface Held {
  json: string;
  /** When its slot's window closes. */
  until: number;
}

/** Attempts on their way to the control plane. A repeat is harmless there, so each stays until it is answered. */
export class Outbox {
  private held: Held[] = [];
  private mostPerBatch: number = PROBE_LIMITS.attemptsPerBatch;
  private idle = true;

  constructor(
    private readonly control: Pick<ControlPlane, 'handIn'>,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly tally: Pick<Tally, 'count'>,
    private readonly logger: Pick<Logger, 'debug'>,
    private readonly wake: () => void,
  ) {}

  add(attempt: ProbeAttempt, until: number): void {
    this.held.push({ json: JSON.stringify(attempt), until });
    if (this.held.length > PROBE_LIMITS.bufferedAttempts) {
      const oldest = this.held.splice(0, PROBE_LIMITS.attemptsPerBatch);
      this.tally.count('attempts were dropped, as too many were waiting for the control plane', oldest.length);
    }
    if (this.idle) this.wake();
    this.idle = false;
  }

  /** Hands in one batch, and resolves to the milliseconds until the next. */
  async flush(stop: AbortSignal): Promise<number> {
    const batch = this.takeBatch();
    this.idle = batch.length === 0;
    if (this.idle) return IDLE_MS;
    const backlog = this.held.length > 0;
    try {
      const attempts = batch.map(({ json }) => json);
      for (const verdict of await this.control.handIn(attempts, stop)) {
        if (ADVICE[verdict]) this.tally.count(ADVICE[verdict]);
      }
      return backlog ? 0 : GATHER_MS;
    } catch (error) {
      this.logger.debug(`Attempts were not handed in: ${messageOf(error)}`);
      const { status } = error as { status?: number };
      if (status === 400 || (status === 413 && batch.length === 1)) {
        this.tally.count(`attempts were refused (${messageOf(error)})`, batch.length);
        return GATHER_MS;
      }
      // A proxy may take less than Midwatch does.
      if (status === 413) this.mostPerBatch = Math.ceil(batch.length / 2);
      this.held = batch.concat(this.held);
      return status === 413 ? 0 : RETRY_MS;
    }
  }

  private takeBatch(): Held[] {
    const now = this.clock.now();
    const open = this.held.filter(({ until }) => until > now);
    this.tally.count('attempts could not be handed in before their window closed', this.held.length - open.length);
    this.held = open;
    let bytes = ENVELOPE_BYTES;
    const end = open.findIndex(({ json }, index) => {
      bytes += Buffer.byteLength(json) + 1;
      return index === this.mostPerBatch || bytes > PROBE_LIMITS.batchBytes;
    });
    return open.splice(0, end < 0 ? open.length : end);
  }
}
