import { Injectable } from '@nestjs/common';
import type { Job, Outcome } from '#libs/builtins';
import { cut, LIMITS, NO_PROGRESS, type Progress, type RunnerDefinition } from '#libs/contracts';
import { referencesIn } from '#libs/secrets';
import type { Claim, Ending } from '../claim';
import type { Work, Workbench } from '../work';
import { noop } from './noop';
import { Stores } from './stores';

/** Runs a built-in, and turns its findings into outputs and its failure into a class. */
@Injectable()
export class BuiltinWork implements Work {
  constructor(private readonly stores: Stores) {}

  async run(claim: Claim, workbench: Workbench): Promise<Ending> {
    const { definition } = claim;
    const { builtin = 'noop', outputs: targets = [] } = definition;
    if (builtin === 'noop') return noop();
    const { runBuiltin, stage, Failure } = await import('#libs/builtins');
    const { signal, surroundings } = workbench;
    let totals: Progress = NO_PROGRESS;
    const job: Job<unknown> = {
      settings: definition.with,
      runId: claim.runId,
      input: claim.input,
      dryRun: claim.run.dry_run === true,
      signal,
      store: this.stores.of(claim, signal),
      expand(text) {
        try {
          return surroundings.expand(text);
        } catch (error) {
          throw new Failure((error as Error).message);
        }
      },
      mask: (text) => surroundings.mask(text),
      print: (text) => workbench.print(text),
      beat(note, changed) {
        totals = { ...totals, ...changed };
        workbench.beat(note, changed);
      },
    };

    try {
      const outcome = await runBuiltin(builtin, job);
      workbench.print(cut(report(outcome), LIMITS.outputHeadChars / 2));
      const { outputs, summary } = stage(outcome, [...new Set(targets.map(({ target }) => target))], job.mask);
      // Outputs count as produced by themselves.
      const produced = outputs.length > 0 ? 0 : outcome.produced;
      return { result: { ...noop().result, produced, summary }, outputs };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { message, failureClass: failure_class, httpStatus: http_status } = error;
      const credential = http_status === 401 || http_status === 403 ? credentialOf(definition) : undefined;
      const failure = { error: message, failure_class, http_status, credential };
      return { result: { ...totals, status: 'failed', exit_code: null, ...failure } };
    }
  }
}

function report({ summary, notes = [], findings = [] }: Outcome): string {
  const listed = findings.map(({ title, body }) => `\n${title}\n${body.replace(/^/gm, '  ')}`);
  return [summary, ...notes, ...listed].join('\n');
}

/** The runner's credential that its settings refer to. */
function credentialOf({ credentials, with: settings }: RunnerDefinition): string | undefined {
  const used = referencesIn(JSON.stringify(settings));
  return credentials?.find(({ env }) => env !== undefined && used.includes(env))?.name;
}
