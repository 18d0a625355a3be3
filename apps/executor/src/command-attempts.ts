import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Commands } from '#libs/commands';
import { Installation } from '#libs/host';
import type { OutputWriter } from '#libs/run-output';
import type { Claim, Ending } from './claim';
import { contextOf } from './context';
import { LeaseKeeper, type HeldLease } from './lease-keeper';

/** Runs a command's attempt. */
@Injectable()
export class CommandAttempts implements OnApplicationShutdown {
  private readonly alsoMask: string[];

  constructor(
    installation: Installation,
    private readonly leases: LeaseKeeper,
    private readonly commands: Commands,
  ) {
    this.alsoMask = installation.ownSecrets();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.commands.close();
  }

  run(claim: Claim, lease: HeldLease, output: OutputWriter, secrets: Map<string, string>): Promise<Ending> {
    const { runId, run, definition, promptVersion, idempotencyKey, allowance } = claim;
    const command = this.commands.start({
      definition,
      runId,
      attempt: run.attempt,
      promptVersion,
      idempotencyKey,
      dryRun: run.dry_run,
      context: contextOf(claim),
      secrets,
      alsoMask: this.alsoMask,
      leaseLeftMs: this.leases.timeLeft(lease),
      onOutput: (chunk) => output.write(chunk),
      onProgress(progress, heartbeat, damage) {
        lease.progress = { ...progress, heartbeat, damage };
        lease.hasNews = true;
        if (progress.cost_usd > allowance) command.cancel();
      },
    });
    lease.work = command;
    return command.done;
  }
}
