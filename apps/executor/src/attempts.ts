import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { gitCommit } from '#libs/commands';
import { messageOf, type Read, type RunnerDefinition } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { randomHex } from '#libs/platform';
import { endAttempt, readRevision, runStream, startAttempt, type OpenRun } from '#libs/runs';
import { BUILTINS } from './builtins';
import type { Claim } from './claim';
import { CommandAttempts } from './command-attempts';
import { persist } from './persist';

/** Takes a run through its attempt: the claim, the work, the result. */
@Injectable()
export class Attempts {
  private readonly executor = `${hostname()}:${process.pid}:${randomHex(3)}`;
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
    private readonly commands: CommandAttempts,
  ) {}

  take(runId: string, claimed: () => void): Promise<void> {
    // A second message for a run that is here already. If the run is ready again later, the sweep finds it.
    if (this.underWay.has(runId)) return Promise.resolve(claimed());
    const attempt = this.attempt(runId, claimed)
      .catch((error: unknown) => this.installation.logger.error(`${runId} could not be run: ${messageOf(error)}`))
      .finally(() => this.underWay.delete(runId));
    this.underWay.set(runId, attempt);
    return attempt;
  }

  async allEnded(): Promise<void> {
    await Promise.all(this.underWay.values());
  }

  private async attempt(runId: string, claimed: () => void): Promise<void> {
    const claim = await this.claim(runId).finally(claimed);
    if (!claim) return;
    const { builtin } = claim.definition;
    const ending = builtin ? BUILTINS[builtin](claim) : await this.commands.run(claim);
    await persist(() => this.log.execute(endAttempt, { run_id: runId, attempt: claim.run.attempt, ...ending }));
  }

  private async claim(runId: string): Promise<Claim | undefined> {
    const ready = await persist(() => this.log.query((read) => this.readyRun(read, runId)));
    if (!ready) return undefined;
    const { definition, revision } = ready;
    const commit =
      definition.prompt_version === undefined && definition.cwd !== undefined
        ? await gitCommit(definition.cwd)
        : undefined;
    const promptVersion = definition.prompt_version ?? commit ?? String(revision);

    // The state, not the event, says who has the run: a commit whose answer was lost still counts.
    const mine = (read: Read): OpenRun | undefined => {
      const run = read(runStream, runId);
      return run.phase === 'running' && run.executor === this.executor ? run : undefined;
    };
    const command = { run_id: runId, executor: this.executor, prompt_version: promptVersion };
    const leasedAt = performance.now();
    const run = await persist(() => this.log.execute(startAttempt, command, { reply: mine }));
    return run && { runId, run, definition, promptVersion, leasedAt };
  }

  private readyRun(read: Read, runId: string): { definition: RunnerDefinition; revision: number } | undefined {
    const run = read(runStream, runId);
    if (run.phase !== 'ready' || !this.installation.pools.includes(run.pool)) return undefined;
    return { definition: readRevision(read, run), revision: run.revision };
  }
}
