import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { surroundingsOf } from '#libs/checks';
import { Commands, type CommandAttempt } from '#libs/commands';
import { Installation } from '#libs/host';
import type { OutputWriter } from '#libs/run-output';
import type { Claim, Ending } from './claim';
import { lineageOf } from './context';
import { LeaseKeeper, type HeldLease } from './lease-keeper';
import { Meter } from './meter';
import { MeteredCommand } from './meter/metered-command';

/** Runs a command's attempt. */
@Injectable()
export class CommandAttempts implements OnApplicationShutdown {
  private readonly alsoMask: string[];

  constructor(
    installation: Installation,
    private readonly leases: LeaseKeeper,
    private readonly commands: Commands,
    private readonly meter: Meter,
  ) {
    this.alsoMask = installation.ownSecrets();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.commands.close();
  }

  async run(
    claim: Claim,
    lease: HeldLease,
    output: OutputWriter,
    secrets: ReadonlyMap<string, string>,
  ): Promise<Ending> {
    const { definition, allowance } = claim;
    const attempt: CommandAttempt = {
      ...lineageOf(claim),
      secrets,
      alsoMask: this.alsoMask,
      leaseLeftMs: this.leases.timeLeft(lease),
      onOutput: (chunk) => output.write(chunk),
      onProgress(progress, heartbeat, damage) {
        lease.progress = { ...progress, heartbeat, damage };
        lease.hasNews = true;
        if (progress.cost_usd > allowance && !metered?.hasCalled) lease.work?.cancel();
      },
    };
    const metered = definition.meter?.length
      ? new MeteredCommand(claim, attempt, await surroundingsOf(definition, secrets))
      : undefined;
    if (!metered) return (lease.work = this.commands.start(attempt)).done;
    return metered.run(this.meter, (lent) => {
      return (lease.work = this.commands.start({ ...lent, leaseLeftMs: this.leases.timeLeft(lease) }));
    });
  }
}
