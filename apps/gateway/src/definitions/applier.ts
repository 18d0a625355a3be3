import { sep } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Broker } from '#libs/bus';
import type { Applied, ApplyRequest, Read, StreamKind } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { monitorFileStream } from '#libs/monitors';
import { entriesOf, runbookStream } from '#libs/runs';
import { SecretMover, SecretStore } from '#libs/secrets';
import { Faulty } from '../http/problem.filter';
import { decideApply, type ApplyAll } from './decide';
import { linkWarnings } from './link-warnings';
import { modelWarnings } from './model-warnings';
import { describeChanges, planOf, type Plan } from './plan';
import { poolWarnings } from './pool-warnings';
import { allSaved } from './saved';
import { channelWarnings, routingWarnings, unresolvedWarnings, type Definition, type Lookup } from './warnings';

interface Saved {
  file: string | null;
  removed: boolean;
}

/** What an edit through the API adds to an apply. */
interface Edit {
  remove?: string[];
  removeMonitors?: string[];
  /** Throws if it must not be saved. What it reads guards the append. */
  check?(read: Read): void;
}

/** Checks documents, moves their literal secrets out, and saves what changed. */
@Injectable()
export class Applier {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
    private readonly broker: Broker,
  ) {}

  async apply(request: ApplyRequest, by: string, edit: Edit = {}): Promise<Applied> {
    const { dry_run = false } = request;
    const mover = new SecretMover((value) => this.secrets.nameFor(value));
    const command = await this.commandFor(request, edit, mover, by);
    const plan = await this.log.query((read) => {
      edit.check?.(read);
      return planOf(read, command, new Date());
    });
    const lookup = await this.secrets.lookup();
    const warnings = await this.warnings(command, plan, (name) => mover.moved.get(name) ?? lookup(name));
    if (!dry_run) {
      // Secrets go first: one that nothing refers to is harmless, and a reference without its secret is not.
      await this.secrets.setAll(mover.moved);
      await this.log.execute((read, _, now) => {
        edit.check?.(read);
        return decideApply(read, command, now).events;
      }, undefined);
    }
    return { dry_run, changes: await describeChanges(plan.changes), warnings };
  }

  /** What an apply would change. */
  async plan(request: ApplyRequest): Promise<Plan> {
    const command = await this.commandFor(request, {}, new SecretMover((value) => this.secrets.nameFor(value)), '');
    return this.log.query((read) => planOf(read, command, new Date()));
  }

  private async commandFor(request: ApplyRequest, edit: Edit, mover: SecretMover, by: string): Promise<ApplyAll> {
    const { documents, prune = [] } = request;
    const { checkDocuments } = await import('#libs/manifest');
    const { runners, monitors, settings, settingsParts, skills, faults } = checkDocuments(documents);
    if (faults.length > 0) throw new Faulty(faults);

    const runnerNames = runners.map(({ definition }) => definition.runner);
    const monitorNames = monitors.map(({ definition }) => definition.monitor);
    const command: ApplyAll = {
      settings: settings && mover.fromSettings(settings),
      origins: Object.fromEntries(
        settingsParts.flatMap((part) => entriesOf(part.settings).map(([entry]) => [entry, part.file ?? ''])),
      ),
      files: settingsParts.map(({ file }) => file ?? ''),
      runners: runners.map(({ definition, file }) => ({ definition: mover.fromRunner(definition), file })),
      monitors: monitors.map(({ definition, file }) => ({ definition: mover.fromMonitor(definition), file })),
      skills: Object.fromEntries(skills),
      remove: edit.remove ?? (await this.strays(runbookStream, prune, runnerNames)),
      removeMonitors: edit.removeMonitors ?? (await this.strays(monitorFileStream, prune, monitorNames)),
      by,
    };
    // The log holds JSON, and so must what is compared with it.
    return JSON.parse(JSON.stringify(command)) as ApplyAll;
  }

  private async warnings(command: ApplyAll, plan: Plan, lookup: Lookup): Promise<string[]> {
    const { runbookWarnings, windowWarnings } = await import('#libs/manifest');
    const runners = command.runners.map(({ definition }) => definition);
    const applied = [...runners, ...command.monitors.map(({ definition }) => definition)];
    const removed = [...command.remove, ...command.removeMonitors];
    // A change of the settings can take a channel from what is not being applied, and a removal can break its chain.
    const others = command.settings || removed.length > 0 ? await this.others(plan) : [];
    return [
      ...runners.flatMap((definition) => runbookWarnings(definition, Date.now())),
      ...command.monitors.flatMap(({ definition }) => windowWarnings(definition)),
      ...plan.warnings,
      ...routingWarnings(command.settings ? [...applied, ...others] : applied, plan.settings),
      ...(await this.log.query((read) => channelWarnings(read, plan.settings))),
      ...(await this.log.query((read) => linkWarnings(read, [...applied, ...others], plan.settings, removed))),
      ...(await modelWarnings(runners, plan.settings, lookup)),
      ...(await poolWarnings(runners, this.broker)),
      ...(await unresolvedWarnings(runners, command.settings, lookup)),
    ];
  }

  private async others({ changes }: Plan): Promise<Definition[]> {
    const named = new Set(changes.flatMap(({ kind, name }) => (kind === 'runner' || kind === 'monitor' ? name : [])));
    const saved = await Promise.all([
      allSaved(this.database, runbookStream),
      allSaved(this.database, monitorFileStream),
    ]);
    return saved.flat().flatMap(({ name, definition }) => (named.has(name) ? [] : definition));
  }

  /** What came from under these paths and is no longer there. */
  private async strays(kind: StreamKind<Saved | null>, paths: string[], names: string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const kept = new Set(names);
    const isUnder = (file: string): boolean =>
      paths.some((path) => file === path || file.startsWith(path.endsWith(sep) ? path : path + sep));
    const saved = await allSaved(this.database, kind);
    return saved.flatMap(({ name, file }) => (file !== null && !kept.has(name) && isUnder(file) ? name : []));
  }
}
