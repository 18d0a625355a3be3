import { Injectable } from '@nestjs/common';
import type { Patience } from '#libs/agent';
import { Commands } from '#libs/commands';
import { messageOf } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { wholeNumberVariable } from '#libs/platform';
import { readSettings } from '#libs/runs';
import { chooseModels, providerOf, readSkillContent } from '#libs/skills';
import type { Claim, Ending } from '../claim';
import { contextOf, lineageOf } from '../context';
import { Meter } from '../meter';
import { persist } from '../persist';
import type { Work, Workbench } from '../work';
import { endingOf, lineOf } from './ending';
import { TranscriptWriter } from './transcript-writer';

/** A live executor always has more than this share of a lease left, so a program that is given it never outlasts one. */
const PROGRAM_LEASE = 0.6;

/** Runs a skill's attempt. Its model calls go through the meter, as a command's do. */
@Injectable()
export class SkillWork implements Work {
  private readonly patience: Patience = {
    firstRetryMs: wholeNumberVariable('MIDWATCH_SKILL_RETRY_MS', 1000, 1, 60_000),
    totalWaitMs: wholeNumberVariable('MIDWATCH_SKILL_WAIT_MS', 90_000, 1, 3_600_000),
    modelMs: wholeNumberVariable('MIDWATCH_MODEL_TIMEOUT_MS', 120_000, 100, 300_000),
    toolMs: wholeNumberVariable('MIDWATCH_TOOL_TIMEOUT_MS', 60_000, 100, 3_600_000),
  };

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly meter: Meter,
    private readonly commands: Commands,
  ) {}

  async run(claim: Claim, workbench: Workbench): Promise<Ending> {
    const { runId, run, definition } = claim;
    const { signal, surroundings } = workbench;
    const { runSkill } = await import('#libs/agent');
    const [skill, { roles }] = await persist(() =>
      this.log.query((read) => [readSkillContent(read, definition.skill ?? ''), readSettings(read)] as const),
    );
    const { models, providers } = chooseModels(definition, roles);
    const transcript = new TranscriptWriter(this.database, runId, run.attempt, (error) =>
      this.installation.logger.error(`Steps of ${runId} could not be stored: ${messageOf(error)}`),
    );
    const session = await this.meter.open(claim, {
      providers,
      surroundings,
      onCall: (note, { tokens, cost_usd }) => workbench.beat(note, { tokens, cost_usd }),
      warn: (line) => workbench.print(line),
    });
    const outcome = await runSkill({
      skill,
      lineage: {
        ...lineageOf(claim),
        secrets: workbench.secrets,
        alsoMask: this.installation.ownSecrets(),
        leaseLeftMs: this.log.leaseMs * PROGRAM_LEASE,
      },
      models: models.map((model) => ({
        model,
        baseUrl: session.baseUrls[providerOf(model)] as string,
        key: session.key,
      })),
      surroundings,
      commands: this.commands,
      patience: this.patience,
      signal,
      listOutputs: async (filter) => {
        const { listOutputs } = await import('#libs/read-models');
        return persist(() => listOutputs(this.database, filter));
      },
      record(step) {
        transcript.add(step);
        const line = lineOf(step);
        if (line === undefined) return;
        workbench.print(line);
        workbench.beat(line);
      },
    });
    const usage = await session.close();
    await transcript.flush();
    return endingOf(claim, contextOf(claim), outcome, usage);
  }
}
