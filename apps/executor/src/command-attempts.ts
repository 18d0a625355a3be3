import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Commands } from '#libs/commands';
import { NO_PROGRESS, messageOf } from '#libs/contracts';
import { Database } from '#libs/event-log';
import { Installation } from '#libs/host';
import { OutputWriter } from '#libs/run-output';
import { lostResult } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import type { Claim, Ending } from './claim';
import { LeaseKeeper, type HeldLease } from './lease-keeper';
import { persist } from './persist';

/** Runs a command's attempt under its lease, and stores what it prints. */
@Injectable()
export class CommandAttempts implements OnApplicationShutdown {
  private readonly commands = new Commands();
  private readonly alsoMask: string[];

  constructor(
    installation: Installation,
    private readonly database: Database,
    private readonly secrets: SecretStore,
    private readonly leases: LeaseKeeper,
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
    { runId, run, definition, promptVersion }: Claim,
    lease: HeldLease,
    secrets: Map<string, string>,
  ): Promise<Ending> {
    const output = new OutputWriter(this.database, runId, run.attempt);
    lease.command = this.commands.start({
      definition,
      runId,
      attempt: run.attempt,
      promptVersion,
      // A run's id derives from its slot or its trigger, and stays the same through its attempts.
      idempotencyKey: runId,
      context: { trigger: { type: run.trigger, slot: run.slot }, input: run.input ?? null, parent: null },
      secrets,
      alsoMask: this.alsoMask,
      leaseLeftMs: this.leases.timeLeft(lease),
      onOutput: (chunk) => output.write(chunk),
      onProgress(progress, heartbeat) {
        lease.progress = { ...progress, heartbeat };
        lease.hasNews = true;
      },
    });
    const ending = await lease.command.done;
    // Whoever sees the run end can read all of its output.
    await persist(() => output.flush());
    return ending;
  }
}
