import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import {
  checkReadiness,
  count,
  producedSince,
  readFlag,
  runningAttempts,
  surroundingsOf,
  type Counting,
  type Flag,
} from '#libs/checks';
import { Commands } from '#libs/commands';
import type { CheckResult, Counter, RunnerDefinition } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import {
  exemption,
  judgeHeartbeat,
  judgeProduced,
  readRoster,
  reconcileDue,
  recordCounts,
  uncountedWork,
  windowStart,
  type Verdict,
} from '#libs/health';
import { isStopped, runnerStream, type Runbook } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { Presence } from './presence';

/** Gathers the evidence for each layer of a runner's health, and has it judged. */
@Injectable()
export class Verdicts implements OnApplicationShutdown {
  private readonly commands = new Commands();

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
    private readonly presence: Presence,
  ) {}

  async onApplicationShutdown(): Promise<void> {
    await this.commands.close();
  }

  async liveness({ definition: { runner, health } }: Runbook): Promise<Verdict[]> {
    if (health?.step_interval === undefined) return [];
    const asked = Date.now();
    const attempts = await runningAttempts(this.database, runner);
    return [judgeHeartbeat(health.step_interval, attempts, { ...(await this.presence.clock()), now: asked })];
  }

  async readiness(runbook: Runbook): Promise<Verdict[]> {
    const { definition } = runbook;
    const counting = await this.counting(definition);
    const [dependencies, flag, reconciled] = await Promise.all([
      checkReadiness(definition, counting.surroundings),
      readFlag(definition, counting.surroundings),
      this.reconcile(runbook, counting),
    ]);
    return [...dependencies, ...(definition.kill_switch === undefined ? [] : [flagResult(flag)]), ...reconciled];
  }

  async productivity({ definition }: Runbook): Promise<Verdict[]> {
    const { runner, health, max_runtime_seconds } = definition;
    const rules = health?.productivity;
    if (!rules) return [];
    const { now } = await this.presence.clock();
    const expectation = await this.log.query((read) => ({
      ...rules,
      max_runtime_seconds,
      stopped: isStopped(read, runner),
      activeSince: Date.parse(read(runnerStream, runner).active_since ?? ''),
      gaps: readRoster(read).gaps,
    }));
    const exempt = exemption(expectation, now);
    if (exempt) return [exempt];

    const since = windowStart(expectation, now);
    if ((rules.sql ?? rules.command ?? rules.files) === undefined) {
      return [judgeProduced(expectation, await producedSince(this.database, runner, since), now)];
    }
    const counting = await this.counting(definition);
    const counted = await count(rules, { ...counting, since });
    if (counted.ok) return [judgeProduced(expectation, counted.count, now)];
    const failure = uncountedWork(counted.error);
    if (!usesStateStore(rules)) return [failure];
    // One cause is one incident: a state store that is down fails readiness already.
    const [store] = await checkReadiness({ ...definition, health: undefined }, counting.surroundings);
    return [store?.passed === false ? { ...failure, excused: true } : failure];
  }

  async flag(definition: RunnerDefinition): Promise<Flag> {
    return readFlag(definition, (await this.counting(definition)).surroundings);
  }

  /** Compares the two counts if that is due. One that cannot be taken stays due, as a failure of readiness. */
  private async reconcile({ definition, revision }: Runbook, counting: Counting): Promise<CheckResult[]> {
    const { runner, reconcile: rules } = definition;
    if (!rules) return [];
    const overdueMs = Date.now() - (await this.log.query((read) => reconcileDue(read, runner)));
    if (overdueMs < 0) return [];
    // Counts differ while a run is copying, so they wait for a gap between runs, for up to one more interval.
    const isCopying = async (): Promise<boolean> =>
      overdueMs < rules.every * 1000 && (await runningAttempts(this.database, runner)).length > 0;
    const wasCopying = await isCopying();
    const [source, destination] = await Promise.all([
      count(rules.source, counting),
      count(rules.destination, counting),
    ]);
    if (!source.ok) return [uncounted('source', rules.source, source.error)];
    if (!destination.ok) return [uncounted('destination', rules.destination, destination.error)];
    if (wasCopying || (await isCopying())) return [];
    await this.log.execute(recordCounts, { runner, revision, source: source.count, destination: destination.count });
    return [];
  }

  private async counting(definition: RunnerDefinition): Promise<Counting> {
    const secrets = await this.secrets.values();
    return { commands: this.commands, definition, secrets, surroundings: await surroundingsOf(definition, secrets) };
  }
}

function usesStateStore({ sql, database }: Counter): boolean {
  return sql !== undefined && database === undefined;
}

function uncounted(side: string, counter: Counter, error: string): CheckResult {
  const dependency = usesStateStore(counter) ? 'state_store' : 'tool';
  const detail = `the ${side} could not be counted: ${error}`;
  return { layer: 'readiness', name: 'reconcile', dependency, passed: false, detail };
}

function flagResult(flag: Flag): CheckResult {
  const check = { layer: 'readiness', name: 'kill_switch', dependency: 'tool' } as const;
  return flag.state === 'unreadable'
    ? { ...check, passed: false, detail: `the flag cannot be read: ${flag.cause}` }
    : { ...check, passed: true, detail: `the flag is ${flag.state}` };
}
