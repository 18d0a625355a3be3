import { Controller } from '@nestjs/common';
import { Broker } from '#libs/bus';
import type { Finding, Monitor, MonitorSummary, Role, Runner, Status, Warnings } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { version } from '#libs/platform';
import { revocationWarnings } from '#libs/monitors';
import { listMonitors, ReadModels } from '#libs/read-models';
import { readSettings } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { RunnerViews } from '../definitions/runner-views';
import { linkWarnings } from '../definitions/link-warnings';
import { evidenceWarnings, unwatchedWarnings } from '../definitions/monitor-warnings';
import { poolWarnings } from '../definitions/pool-warnings';
import { channelWarnings, ownMailWarnings, routingWarnings, unresolvedWarnings } from '../definitions/warnings';
import { CallerRole, Route } from '../http/route';
import { Doctor } from './doctor';

@Controller()
export class StatusController {
  private readonly version = version();

  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
    private readonly models: ReadModels,
    private readonly runners: RunnerViews,
    private readonly doctor: Doctor,
    private readonly secrets: SecretStore,
    private readonly broker: Broker,
    private readonly database: Database,
  ) {}

  @Route('GET /api/v1/status', {
    role: 'read',
    summary: 'Every runner and monitor, and what needs attention',
    reply: 'Status',
  })
  async status(@CallerRole() role: Role): Promise<Status> {
    const [{ items: runners }, { items: monitors }, open_incidents] = await Promise.all([
      this.runners.page(role),
      listMonitors(this.models),
      this.models.openIncidents(),
    ]);
    const { url } = this.installation;
    const warnings = await this.warningsOf(runners, monitors);
    return { url, version: this.version, runners, monitors: monitors.map(summaryOf), open_incidents, warnings };
  }

  @Route('GET /api/v1/warnings', { role: 'read', summary: 'What the set-up lacks', reply: 'Warnings' })
  async warnings(): Promise<Warnings> {
    const [runners, monitors] = await Promise.all([this.models.runners(), listMonitors(this.models)]);
    return { warnings: await this.warningsOf(runners.items, monitors.items) };
  }

  @Route('GET /api/v1/doctor', { role: 'admin', summary: 'Checks of the set-up', reply: 'Findings' })
  examine(): Promise<Finding[]> {
    return this.doctor.examine();
  }

  private async warningsOf(runners: Runner[], monitors: Monitor[]): Promise<string[]> {
    const [unwatched, settings] = await Promise.all([unwatchedWarnings(this.database), this.log.query(readSettings)]);
    const definitions = runners.map(({ definition }) => definition);
    const watched = monitors.map(({ definition }) => definition);
    const all = [...definitions, ...watched];
    const routing = routingWarnings(all, settings);
    return [
      ...routing,
      ...(await this.log.query((read) => channelWarnings(read, settings))),
      ...(routing.length === 0 ? ownMailWarnings(settings) : []),
      ...(await this.log.query((read) => linkWarnings(read, all, settings))),
      ...(await unresolvedWarnings([], settings, await this.secrets.lookup())),
      ...(await poolWarnings(definitions, this.broker)),
      ...unwatched,
      ...(await this.log.query((read) => revocationWarnings(read, monitors))),
      ...evidenceWarnings(watched),
    ];
  }
}

function summaryOf({ name, title, state, paused, definition, revision, file }: Monitor): MonitorSummary {
  return { name, title, state, paused, production: definition.production, revision, file };
}
