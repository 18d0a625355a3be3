import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Commands } from '#libs/commands';
import { NO_PROGRESS, messageOf, type RunnerDefinition } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { OutputWriter } from '#libs/run-output';
import { lostResult, observeFlag } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import type { Claim, Ending } from './claim';
import { LeaseKeeper, type HeldLease } from './lease-keeper';
import { Lookout } from './lookout';
import { persist } from './persist';

const FLAG_POLL_MS = 3000;

/** Runs a command's attempt under its lease, and stores what it prints. */
@Injectable()
export class CommandAttempts implements OnApplicationShutdown {
  private readonly alsoMask: string[];

  constructor(
    installation: Installation,
    private readonly database: Database,
    private readonly secrets: SecretStore,
    private readonly leases: LeaseKeeper,
    private readonly commands: Commands,
    private readonly lookout: Lookout,
    private readonly log: EventLog,
  ) {
    this.alsoMask = installation.ownSecrets();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.commands.close();
  }

  async run(claim: Claim): Promise<Ending> {
    const lease = this.leases.hold(claim);
    try {
      const secrets = await persist(() => this.secrets.values());
      if (!(await persist(() => this.leases.isGoodToStart(lease)))) {
        return { result: lostResult(NO_PROGRESS, 'its lease ran out before the command could start') };
      }
      return await this.spawn(claim, lease, secrets);
    } catch (error) {
      return {
        result: {
          ...NO_PROGRESS,
          status: 'failed',
          exit_code: null,
          failure_class: 'unknown',
          error: messageOf(error),
        },
      };
    } finally {
      this.leases.release(lease);
    }
  }

  private async spawn(
    { runId, run, definition, promptVersion, idempotencyKey, input, allowance }: Claim,
    lease: HeldLease,
    secrets: Map<string, string>,
  ): Promise<Ending> {
    const output = new OutputWriter(this.database, runId, run.attempt);
    lease.command = this.commands.start({
      definition,
      runId,
      attempt: run.attempt,
      promptVersion,
      idempotencyKey,
      dryRun: run.dry_run,
      context: { trigger: { type: run.trigger, slot: run.slot }, input: input ?? null, parent: null },
      secrets,
      alsoMask: this.alsoMask,
      leaseLeftMs: this.leases.timeLeft(lease),
      onOutput: (chunk) => output.write(chunk),
      onProgress(progress, heartbeat) {
        lease.progress = { ...progress, heartbeat };
        lease.hasNews = true;
        if (progress.cost_usd > allowance) lease.command?.cancel();
      },
    });
    const watch = definition.kill_switch === undefined ? undefined : this.watchFlag(definition);
    const ending = await lease.command.done;
    watch?.abort();
    // Whoever sees the run end can read all of its output.
    await persist(() => output.flush());
    return ending;
  }

  /** A tripped flag goes into the log, where the lease keeper finds it like any other kill. */
  private watchFlag(definition: RunnerDefinition): AbortController {
    const ending = new AbortController();
    const poll = async (): Promise<void> => {
      if (await this.lookout.isFlagTripped(definition))
        await this.log.execute(observeFlag, { runner: definition.runner, tripped: true });
    };
    const watch = async (): Promise<void> => {
      for (;;) {
        await delay(FLAG_POLL_MS, undefined, { signal: ending.signal });
        await poll().catch(() => undefined);
      }
    };
    watch().catch(() => undefined);
    return ending;
  }
}
