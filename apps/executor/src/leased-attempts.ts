import { Injectable } from '@nestjs/common';
import { surroundingsOf } from '#libs/checks';
import { NO_PROGRESS } from '#libs/contracts';
import { Database } from '#libs/event-log';
import { OutputWriter } from '#libs/run-output';
import { lostResult } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { BuiltinWork } from './builtins';
import { failedWith, type Claim, type Ending } from './claim';
import { CommandAttempts } from './command-attempts';
import { FlagWatch } from './flag-watch';
import { InnerAttempt } from './inner-attempt';
import { LeaseKeeper, type HeldLease } from './lease-keeper';
import { persist } from './persist';
import { SkillWork } from './skills';

/** Runs an attempt under its lease and its kill switch, and stores what it prints. */
@Injectable()
export class LeasedAttempts {
  constructor(
    private readonly database: Database,
    private readonly secrets: SecretStore,
    private readonly leases: LeaseKeeper,
    private readonly flag: FlagWatch,
    private readonly commands: CommandAttempts,
    private readonly skills: SkillWork,
    private readonly builtins: BuiltinWork,
  ) {}

  async run(claim: Claim): Promise<Ending> {
    const lease = this.leases.hold(claim);
    try {
      const secrets = await persist(() => this.secrets.values());
      if (!(await persist(() => this.leases.isGoodToStart(lease)))) {
        return { result: lostResult(NO_PROGRESS, 'its lease ran out before it could start') };
      }
      const output = new OutputWriter(this.database, claim.runId, claim.run.attempt);
      const ending = await this.flag.during(claim.definition, this.start(claim, lease, output, secrets));
      // Whoever sees the run end can read all of its output.
      await persist(() => output.flush());
      return ending;
    } catch (error) {
      return failedWith(error, NO_PROGRESS);
    } finally {
      this.leases.release(lease);
    }
  }

  private async start(
    claim: Claim,
    lease: HeldLease,
    output: OutputWriter,
    secrets: ReadonlyMap<string, string>,
  ): Promise<Ending> {
    const { definition } = claim;
    if (definition.entrypoint !== undefined) return this.commands.run(claim, lease, output, secrets);
    const attempt = new InnerAttempt(lease, output, await surroundingsOf(definition, secrets), secrets);
    attempt.extendLease(this.leases.timeLeft(lease));
    lease.work = attempt;
    return attempt.run(definition.skill === undefined ? this.builtins : this.skills, claim);
  }
}
