import { Controller } from '@nestjs/common';
import { Broker } from '#libs/bus';
import type { Finding, Role, Status } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { Installation } from '#libs/host';
import { version } from '#libs/platform';
import { ReadModels } from '#libs/read-models';
import { readSettings } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { RunnerViews } from '../definitions/runner-views';
import { poolWarnings } from '../definitions/pool-warnings';
import { routingWarnings, unresolvedWarnings } from '../definitions/warnings';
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
  ) {}

  @Route('GET /api/v1/status', { role: 'read', summary: 'Every runner, and what needs attention', reply: 'Status' })
  async status(@CallerRole() role: Role): Promise<Status> {
    const [{ items: runners }, open_incidents, settings] = await Promise.all([
      this.runners.page(role),
      this.models.openIncidents(),
      this.log.query(readSettings),
    ]);
    const definitions = runners.map(({ definition }) => definition);
    const warnings = [
      ...routingWarnings(definitions, settings),
      ...(await unresolvedWarnings([], settings, await this.secrets.lookup())),
      ...(await poolWarnings(definitions, this.broker)),
    ];
    return { url: this.installation.url, version: this.version, runners, monitors: [], open_incidents, warnings };
  }

  @Route('GET /api/v1/doctor', { role: 'admin', summary: 'Checks of the set-up', reply: 'Findings' })
  examine(): Promise<Finding[]> {
    return this.doctor.examine();
  }
}
