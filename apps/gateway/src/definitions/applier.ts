import { sep } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Broker } from '#libs/bus';
import type { Applied, ApplyRequest, RunnerDefinition } from '#libs/contracts';
import { Database, EventLog, allStreams } from '#libs/event-log';
import { applyDefinitions, entriesOf, runbookStream, type Apply, type Origins } from '#libs/runs';
import { SecretMover, SecretStore } from '#libs/secrets';
import { Faulty } from '../http/problem.filter';
import { describeChanges, planOf } from './plan';
import { poolWarnings } from './pool-warnings';
import { routingWarnings, unresolvedWarnings } from './warnings';

/** Checks documents, moves their literal secrets out, and saves what changed. */
@Injectable()
export class Applier {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
    private readonly broker: Broker,
  ) {}

  async apply({ documents, dry_run = false, prune = [] }: ApplyRequest, by: string): Promise<Applied> {
    const { checkDocument, checkDocuments, runbookWarnings } = await import('#libs/manifest');
    const checked = checkDocuments(documents);
    if (checked.faults.length > 0) throw new Faulty(checked.faults);

    const mover = new SecretMover((value) => this.secrets.nameFor(value));
    const runners = checked.runners.map(({ definition, file }) => ({ definition: mover.fromRunner(definition), file }));
    const kept = new Set(runners.map(({ definition }) => definition.runner));
    const settings = checked.settings && mover.fromSettings(checked.settings);
    const origins: Origins = {};
    const files: string[] = [];
    for (const { body, file } of documents.filter(({ body }) => !('runner' in body || 'agent' in body))) {
      const document = checkDocument(body, file);
      if (document.kind !== 'settings') continue;
      files.push(file ?? '');
      for (const [entry] of entriesOf(document.settings)) origins[entry] = file ?? '';
    }
    // The log holds JSON, and so must what is compared with it.
    const command = JSON.parse(
      JSON.stringify({ settings, origins, files, runners, remove: await this.strays(prune, kept), by }),
    ) as Apply;

    const plan = await this.log.query((read) => planOf(read, command, new Date()));
    const lookup = await this.secrets.lookup();
    const definitions = runners.map(({ definition }) => definition);
    const warnings = [
      ...definitions.flatMap((definition) => runbookWarnings(definition, Date.now())),
      ...routingWarnings(
        [...definitions, ...(settings ? await this.otherRunners([...kept, ...command.remove]) : [])],
        plan.settings,
      ),
      ...(await poolWarnings(definitions, this.broker)),
      ...(await unresolvedWarnings(definitions, settings, (name) => mover.moved.get(name) ?? lookup(name))),
    ];
    if (!dry_run) {
      // Secrets go first: one that nothing refers to is harmless, and a reference without its secret is not.
      await this.secrets.setAll(mover.moved);
      await this.log.execute(applyDefinitions, command);
    }
    return { dry_run, changes: await describeChanges(plan.changes), warnings };
  }

  /** A change of the settings can take a channel from a runner that is not being applied. */
  private async otherRunners(names: string[]): Promise<RunnerDefinition[]> {
    const applied = new Set(names);
    const others: RunnerDefinition[] = [];
    for await (const runbooks of allStreams(this.database, runbookStream)) {
      for (const { id, state } of runbooks)
        if (state && !state.removed && !applied.has(id)) others.push(state.definition);
    }
    return others;
  }

  /** The runners that came from under these paths and are no longer there. */
  private async strays(paths: string[], kept: Set<string>): Promise<string[]> {
    const isUnder = (file: string): boolean =>
      paths.some((path) => file === path || file.startsWith(path.endsWith(sep) ? path : path + sep));
    const strays: string[] = [];
    if (paths.length === 0) return strays;
    for await (const runbooks of allStreams(this.database, runbookStream)) {
      for (const { id, state } of runbooks)
        if (state?.file && !state.removed && !kept.has(id) && isUnder(state.file)) strays.push(id);
    }
    return strays;
  }
}
