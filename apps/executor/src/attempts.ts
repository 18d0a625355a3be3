import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import type { Taker } from '#libs/bus';
import { gitCommit } from '#libs/commands';
import {
  messageOf,
  type Decide,
  type Placement,
  type Read,
  type RunnerDefinition,
  type Settings,
  type Unmet,
} from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { endWithOutputs } from '#libs/outputs';
import { randomHex } from '#libs/platform';
import {
  allowanceOf,
  budgetsOf,
  firstUnmet,
  isOpen,
  looksOutside,
  readRevision,
  readSettings,
  runStream,
  startAttempt,
  type OpenRun,
  type StartAttempt,
} from '#libs/runs';
import { noop } from './builtins/noop';
import { causeAt, type Cause } from './cause';
import type { Claim, Ending } from './claim';
import { LeasedAttempts } from './leased-attempts';
import { Lookout } from './lookout';
import { OutputCourier } from './outputs/courier';
import { persist } from './persist';
import { attemptSpan, contextOfAttempt, endAttemptSpan, receiveSpan } from './spans';

interface Offer {
  definition: RunnerDefinition;
  input: unknown;
  cause: Cause | undefined;
  start: StartAttempt;
  traceparent: string;
}

/** Takes a run through its attempt: the claim, the work, the result. */
@Injectable()
export class Attempts {
  private readonly executor = `${hostname()}:${process.pid}:${randomHex(3)}`;
  private readonly underWay = new Set<Promise<void>>();
  /** Each offer signs with its own number, so two messages for one run never both think that they won it. */
  private offers = 0;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly leased: LeasedAttempts,
    private readonly lookout: Lookout,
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
      const offer = await this.offerFor(firstId, 'ready', taker);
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
        run.next !== undefined && taker.hasRoom() ? await this.offerFor(run.next, 'waiting', taker) : undefined;
      claim = await this.commit(
        endWithOutputs,
        { run_id, attempt: run.attempt, result, deadItems, outputs, dry_run: run.dry_run, successor: offer?.start },
        offer,
      );
      if (outputs?.length) this.courier.wake();
    }
  }

  private async offerFor(runId: string, phase: 'ready' | 'waiting', { placement }: Taker): Promise<Offer | undefined> {
    const found = await persist(() => this.log.query((read) => standingOf(read, runId, phase, placement)));
    if (!found) return undefined;
    const { definition, logged, installationBudget } = found;
    const { event_position } = found.run;
    const cause =
      event_position === undefined ? undefined : await persist(() => causeAt(this.database, event_position));
    // An event says that it is time. Only where the runbook names no input is it the input too.
    const isInput = found.run.trigger === 'event' && definition.input === undefined;
    const run = isInput ? { ...found.run, input: cause?.event.data } : found.run;
    const { cwd } = definition;
    const promptVersion = definition.prompt_version ?? (cwd && (await gitCommit(cwd))) ?? String(run.revision);
    // Only its own turn shows whether such a run may start.
    if (phase === 'waiting' && looksOutside(definition)) return undefined;
    const seen = looksOutside(definition)
      ? await this.lookout.look({ runId, run, definition, promptVersion, logged })
      : undefined;
    const executor = `${this.executor}:${++this.offers}`;
    const start = {
      run_id: runId,
      executor,
      prompt_version: promptVersion,
      sightings: seen?.sightings,
      installationBudget,
    };
    return { definition, input: seen ? seen.input : run.input, cause, start, traceparent: run.traceparent };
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

interface Standing {
  run: OpenRun;
  definition: RunnerDefinition;
  installationBudget: Settings['budget'];
  logged: Unmet | undefined;
}

function standingOf(
  read: Read,
  runId: string,
  phase: OpenRun['phase'],
  { pool, lane }: Placement,
): Standing | undefined {
  const run = read(runStream, runId);
  if (!isOpen(run) || run.phase !== phase || run.pool !== pool || run.lane !== lane) return undefined;
  const definition = readRevision(read, run);
  const installationBudget = readSettings(read).budget;
  // The flag is about to be looked at, so what was last seen of it does not count.
  const logged = firstUnmet(read, run, definition, { installationBudget, sightings: { flag: false } }, new Date());
  return { run, definition, installationBudget, logged };
}
