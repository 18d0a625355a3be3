import { Injectable } from '@nestjs/common';
import type { Taker } from '#libs/bus';
import { messageOf, type Decide, type Read } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { endWithOutputs } from '#libs/outputs';
import { allowanceOf, budgetsOf, runStream, startAttempt } from '#libs/runs';
import { noop } from './builtins/noop';
import type { Claim, Ending } from './claim';
import { LeasedAttempts } from './leased-attempts';
import { Offers, type Offer } from './offers';
import { OutputCourier } from './outputs/courier';
import { persist } from './persist';
import { attemptSpan, contextOfAttempt, endAttemptSpan, receiveSpan } from './spans';

/** Takes a run through its attempt: the claim, the work, the result. */
@Injectable()
export class Attempts {
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
    private readonly leased: LeasedAttempts,
    private readonly offers: Offers,
    private readonly courier: OutputCourier,
  ) {}

  /** Runs a run, and then those that wait behind it, for as long as there is room. */
  take(runId: string, taker: Taker): Promise<void> {
    const work = this.work(runId, taker)
      .catch((error: unknown) => this.installation.logger.error(`${runId} could not be run: ${messageOf(error)}`))
      .finally(() => this.underWay.delete(work));
    this.underWay.add(work);
    return work;
  }

  get count(): number {
    return this.underWay.size;
  }

  async allEnded(): Promise<void> {
    await Promise.all(this.underWay);
  }

  private async work(firstId: string, taker: Taker): Promise<void> {
    let claim: Claim | undefined;
    try {
      const receivedAt = Date.now();
      const offer = await this.offers.make(firstId, 'ready', taker.placement);
      claim = offer && (await this.commit(startAttempt, offer.start, offer));
      if (offer) receiveSpan(firstId, offer.traceparent, receivedAt)?.end();
    } finally {
      taker.claimed();
    }
    while (claim) {
      const { runId: run_id, run, definition } = claim;
      const span = attemptSpan(claim);
      // A no-op is over before its lease could matter.
      const { result, deadItems, outputs }: Ending =
        definition.builtin === 'noop'
          ? noop()
          : await this.leased.run({ ...claim, traceparent: contextOfAttempt(span, claim) });
      if (span) endAttemptSpan(span, result);
      const offer =
        run.next !== undefined && taker.hasRoom()
          ? await this.offers.make(run.next, 'waiting', taker.placement)
          : undefined;
      claim = await this.commit(
        endWithOutputs,
        { run_id, attempt: run.attempt, result, deadItems, outputs, dry_run: run.dry_run, successor: offer?.start },
        offer,
      );
      if (outputs?.length) this.courier.wake();
    }
  }

  /** Commits a decision that may start the offered run. */
  private async commit<Command>(
    decide: Decide<Command>,
    command: Command,
    offer: Offer | undefined,
  ): Promise<Claim | undefined> {
    const leasedAt = performance.now();
    // The state, not the event, says who has the run: a commit whose answer was lost still counts.
    const reply = (read: Read): Claim | undefined => {
      if (!offer) return undefined;
      const { definition, input, cause, start } = offer;
      const { run_id: runId, prompt_version: promptVersion } = start;
      const run = read(runStream, runId);
      if (run.phase !== 'running' || run.executor !== start.executor) return undefined;
      const allowance = allowanceOf(budgetsOf(read, run, definition, start.installationBudget, new Date()));
      // A run's id derives from its slot or its trigger, and stays the same through its attempts.
      const idempotencyKey = start.sightings?.key ?? runId;
      return { runId, run, definition, promptVersion, idempotencyKey, input, cause, allowance, leasedAt };
    };
    return persist(() => this.log.execute(decide, command, { reply }));
  }
}
