import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import type { Taker } from '#libs/bus';
import { gitCommit } from '#libs/commands';
import { messageOf, type Decide, type Read, type RunnerDefinition } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { randomHex } from '#libs/platform';
import { endAttempt, readRevision, runStream, startAttempt, type OpenRun, type StartAttempt } from '#libs/runs';
import { BUILTINS } from './builtins';
import type { Claim } from './claim';
import { CommandAttempts } from './command-attempts';
import { persist } from './persist';

interface Offer {
  definition: RunnerDefinition;
  start: StartAttempt;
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
    private readonly log: EventLog,
    private readonly commands: CommandAttempts,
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
      const offer = await this.offerFor(firstId, 'ready', taker);
      claim = offer && (await this.commit(startAttempt, offer.start, offer));
    } finally {
      taker.claimed();
    }
    while (claim) {
      const { runId: run_id, run, definition } = claim;
      const { result, deadItems } = definition.builtin
        ? BUILTINS[definition.builtin](claim)
        : await this.commands.run(claim);
      const offer =
        run.next !== undefined && taker.hasRoom() ? await this.offerFor(run.next, 'waiting', taker) : undefined;
      claim = await this.commit(
        endAttempt,
        { run_id, attempt: run.attempt, result, deadItems, successor: offer?.start },
        offer,
      );
    }
  }

  private async offerFor(runId: string, phase: OpenRun['phase'], { placement }: Taker): Promise<Offer | undefined> {
    const revision = (read: Read): [number, RunnerDefinition] | undefined => {
      const run = read(runStream, runId);
      const isForUs = run.phase === phase && run.pool === placement.pool && run.lane === placement.lane;
      return isForUs ? [run.revision, readRevision(read, run)] : undefined;
    };
    const [number, definition] = (await persist(() => this.log.query(revision))) ?? [];
    if (!definition) return undefined;
    const { cwd } = definition;
    const prompt_version = definition.prompt_version ?? (cwd && (await gitCommit(cwd))) ?? String(number);
    return { definition, start: { run_id: runId, executor: `${this.executor}:${++this.offers}`, prompt_version } };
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
      const { run_id: runId, executor, prompt_version: promptVersion } = offer.start;
      const run = read(runStream, runId);
      if (run.phase !== 'running' || run.executor !== executor) return undefined;
      return { runId, run, definition: offer.definition, promptVersion, leasedAt };
    };
    return persist(() => this.log.execute(decide, command, { reply }));
  }
}
