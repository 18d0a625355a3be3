import { Refusal, messageOf, type PollReply } from '#libs/contracts';
import type { Logger } from '#libs/platform';
import { Rejection, type ControlPlane } from './control-plane';
import type { Rounds } from './rounds';
import type { Settings } from './settings';
import { watchesOf, type Watch } from './watch';

/** The first may be for a wrong clock, which its reply sets right. */
const REFUSALS_TO_BELIEVE = 3;
const AFTER_REFUSAL_MS = 500;
/** A prober that starts beside its control plane should not wait out a whole interval. */
const FIRST_RETRY_MS = 500;

/** Fetches the assignments, and notices when that stops working. */
export class Poller {
  private readonly watches: Watch[];
  private version: string | undefined;
  private label: string | undefined;
  private failure: string | undefined;
  private refusals = 0;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    private readonly settings: Settings,
    private readonly control: ControlPlane,
    private readonly rounds: Rounds,
    private readonly logger: Logger,
    private readonly giveUp: (refusal: Refusal) => void,
  ) {
    this.watches = watchesOf(settings, logger);
  }

  /** Resolves to the milliseconds until the next poll. */
  async poll(stop: AbortSignal): Promise<number> {
    try {
      this.accept(await this.control.poll(this.version, stop));
    } catch (error) {
      if (stop.aborted) return 0;
      this.fail(error);
    }
    for (const watch of this.watches) void watch.polled(this.failure, Date.now(), stop);
    const pauseMs = this.refusals > 0 && this.refusals < REFUSALS_TO_BELIEVE ? AFTER_REFUSAL_MS : this.retryMs;
    this.retryMs = Math.min(this.retryMs * 2, this.settings.pollMs);
    return Math.min(pauseMs, this.settings.pollMs);
  }

  private accept({ assignments, version, network_label, checks = [] }: PollReply): void {
    const { id, origin, label, pollMs } = this.settings;
    if (this.failure !== undefined || this.label === undefined) {
      this.logger.info(`The prober ${id} is in contact with ${origin}, on the network ${network_label}.`);
    }
    if (network_label !== this.label && label !== undefined && label !== network_label) {
      this.logger.warn(
        `MIDWATCH_NETWORK_LABEL is "${label}", but this prober was added as "${network_label}", which wins.`,
      );
    }
    if (assignments) {
      this.rounds.assign(assignments);
      this.logger.debug(`Probes assigned: ${assignments.length}.`);
    }
    this.rounds.checkNow(checks);
    this.version = version;
    this.label = network_label;
    this.failure = undefined;
    this.refusals = 0;
    this.retryMs = pollMs;
  }

  private fail(error: unknown): void {
    const failure = messageOf(error);
    this.refusals = error instanceof Rejection && error.status === 401 ? this.refusals + 1 : 0;
    if (this.refusals === REFUSALS_TO_BELIEVE) {
      this.refused(error as Rejection);
    } else if (this.refusals === 0 && failure !== this.failure) {
      this.logger.warn(`Cannot poll ${this.settings.origin}: ${failure}. The prober keeps probing, and keeps trying.`);
    }
    this.failure = failure;
  }

  private refused({ detail }: Rejection): void {
    const { id, origin } = this.settings;
    const message =
      `${origin} refuses the prober ${id}: ${detail} Check MIDWATCH_PROBER_ID and MIDWATCH_PROBER_KEY. ` +
      'If it was revoked, `midwatch probers add` makes another.';
    if (this.watches.length === 0) return this.giveUp(new Refusal('invalid', message));
    // An installation that lost its data refuses its probers too, and then only they can tell anybody.
    this.logger.error(`${message} It stops probing, and stays to watch the control plane.`);
    this.rounds.assign([]);
    this.version = undefined;
  }
}
