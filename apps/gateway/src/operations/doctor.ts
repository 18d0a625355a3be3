import { Injectable } from '@nestjs/common';
import { Broker, ifThere, poolsWithExecutors } from '#libs/bus';
import { messageOf, type Finding, type MonitorDefinition, type RunnerDefinition } from '#libs/contracts';
import { Database, EventLog, activeRoles, lagsOf } from '#libs/event-log';
import { HealthCheck, Installation } from '#libs/host';
import { monitorFileStream } from '#libs/monitors';
import { currentPeriod, reviewIntervalMs } from '#libs/read-models';
import { storageFindings } from '#libs/retention';
import { readSettings, runbookStream } from '#libs/runs';
import { SecretStore, WrongInstallationSecret } from '#libs/secrets';
import { mailFindings } from '../channels/mail-findings';
import { linkWarnings } from '../definitions/link-warnings';
import { modelWarnings } from '../definitions/model-warnings';
import { allSaved } from '../definitions/saved';
import {
  channelWarnings,
  listed,
  routingWarnings,
  unresolvedWarnings,
  warningsAsFindings,
  type Lookup,
} from '../definitions/warnings';
import { entrypointFindings } from './entrypoint-findings';
import { proberFindings } from './prober-findings';
import { clockFindings, durabilityFindings, serverFindings } from './server-findings';

const WORRYING_LAG = 10_000;
const WORRYING_LATENESS_MS = 600_000;

/** Looks for the usual mistakes in a set-up. It reads the log's snapshots, so it works without the projector. */
@Injectable()
export class Doctor {
  constructor(
    private readonly installation: Installation,
    private readonly health: HealthCheck,
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
  ) {}

  async examine(): Promise<Finding[]> {
    const health = await this.health.check();
    const servers = await serverFindings(health, this.broker);
    if (health.checks.postgres !== 'ok') return servers;
    const hasBroker = !servers.some(({ check, level }) => ['nats', 'jetstream'].includes(check) && level === 'error');

    const definitions = (await allSaved(this.database, runbookStream)).map(({ definition }) => definition);
    const monitors = (await allSaved(this.database, monitorFileStream)).filter(({ paused }) => !paused);
    const parts = {
      durability: durabilityFindings(this.database),
      clock: clockFindings(this.database),
      storage: storageFindings({ database: this.database, log: this.log, broker: this.broker }),
      services: this.services(),
      ...(hasBroker && { executors: this.executors(definitions) }),
      entrypoint: entrypointFindings(definitions, this.installation),
      definitions: this.withSecrets(async (lookup) => [
        ...(await this.definitions(
          definitions,
          monitors.map(({ definition }) => definition),
          lookup,
        )),
        ...(await this.log.query((read) => mailFindings(read, lookup))),
      ]),
      probers: proberFindings(this.database, monitors),
      digest: this.digest(),
    };
    const fix = "This could not be checked. Mend the other errors, or read the gateway's log.";
    const findings = Object.entries(parts).map(([check, part]) =>
      part.catch((error: unknown): Finding[] => [{ check, level: 'error', detail: messageOf(error), fix }]),
    );
    return [...servers, ...(await Promise.all(findings)).flat()];
  }

  private async services(): Promise<Finding[]> {
    const wanted = ['relay', 'scheduler', 'projector', 'alerter'] as const;
    const [active, { lags }] = await Promise.all([activeRoles(this.database, wanted), lagsOf(this.database)]);
    return wanted.map((check) => {
      if (!active.includes(check))
        return { check, level: 'error', detail: 'None is running.', fix: `Run \`midwatch serve ${check}\`.` };
      const lag = lags[check] ?? 0;
      if (lag > WORRYING_LAG)
        return { check, level: 'warning', detail: `It is ${lag} events behind.`, fix: 'If that grows, read its log.' };
      return { check, level: 'ok', detail: 'It is running.' };
    });
  }

  private async executors(definitions: RunnerDefinition[]): Promise<Finding[]> {
    // There is no queue of work until a relay has run.
    const served = await ifThere(poolsWithExecutors(await this.broker.link()));
    return [...new Set(definitions.map(({ pool }) => pool))].map((pool) => {
      const check = `pool ${pool}`;
      if (served?.has(pool)) return { check, level: 'ok', detail: 'An executor is taking its runs.' };
      return {
        check,
        level: 'error',
        detail: 'No executor is taking its runs.',
        fix: `Add --pool ${pool} to \`midwatch up\`, or run \`midwatch serve executor checker --pool ${pool}\`.`,
      };
    });
  }

  /** With the wrong key no secret can be read, and neither can what depends on one be judged. */
  private async withSecrets(examine: (lookup: Lookup) => Promise<Finding[]>): Promise<Finding[]> {
    try {
      return await examine(await this.secrets.lookup());
    } catch (error) {
      if (!(error instanceof WrongInstallationSecret)) throw error;
      const fix =
        'Give every service the one from before. `midwatch restore FILE --print-secret` reads it from a backup.';
      return [{ check: 'MIDWATCH_SECRET', level: 'error', detail: error.message, fix }];
    }
  }

  /** The service holds no lock, so only a late review shows that it is missing. */
  private async digest(): Promise<Finding[]> {
    const { from } = await currentPeriod(this.database, this.log);
    const due = new Date(Date.parse(from) + reviewIntervalMs());
    if (Date.now() - due.getTime() < WORRYING_LATENESS_MS) return [];
    const detail = `The review that was due at ${due.toISOString()} has not come.`;
    return [{ check: 'digest', level: 'error', detail, fix: 'Run `midwatch serve digest`.' }];
  }

  private async definitions(
    definitions: RunnerDefinition[],
    monitors: MonitorDefinition[],
    lookup: Lookup,
  ): Promise<Finding[]> {
    const settings = await this.log.query(readSettings);
    const all = [...definitions, ...monitors];
    const findings = warningsAsFindings({
      pages: routingWarnings(all, settings),
      channels: await this.log.query((read) => channelWarnings(read, settings)),
      secrets: await unresolvedWarnings(definitions, settings, lookup),
      models: await modelWarnings(definitions, settings, lookup),
      names: await this.log.query((read) => linkWarnings(read, all, settings)),
    });
    const trusted = definitions.filter((definition) => runsPrograms(definition) && definition.user === undefined);
    if (trusted.length > 0) {
      findings.push({
        check: 'user',
        level: 'warning',
        detail: `Without \`user\`, ${listed(trusted.map(({ runner }) => runner))} can read whatever Midwatch's own user can, its data and secrets included.`,
        fix: 'Set `user:` in the runbook of a command that you do not fully trust.',
      });
    }
    if (settings.public_url === undefined) {
      const fix = 'Set public_url in midwatch.yaml.';
      findings.push({
        check: 'public_url',
        level: 'warning',
        detail: 'The links in pages work only on this machine.',
        fix,
      });
    }
    return findings;
  }
}

function runsPrograms({ entrypoint, tools = {} }: RunnerDefinition): boolean {
  const startsAServer = Object.values(tools.mcp ?? {}).some(({ command }) => command !== undefined);
  return entrypoint !== undefined || tools.scripts === true || startsAServer;
}
