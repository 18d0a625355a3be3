import { Controller, Param, Query } from '@nestjs/common';
import type { Decide, Incident, IncidentPage, OutboxPage, PageQuery } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { acknowledgeIncident, resolveIncident, type ByHand } from '#libs/incidents';
import { ReadModels } from '#libs/read-models';
import { By, Route, type Paged } from '../http/route';

@Controller()
export class IncidentsController {
  constructor(
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/incidents', {
    role: 'read',
    summary: 'Incidents, resolved ones too, newest first',
    query: 'PageQuery',
    reply: 'IncidentPage',
  })
  list(@Query() query: Paged<PageQuery>): Promise<IncidentPage> {
    return this.models.incidents(query);
  }

  @Route('POST /api/v1/incidents/:incident_id/ack', {
    role: 'operate',
    summary: 'Acknowledge an incident',
    reply: 'Incident',
  })
  acknowledge(@Param('incident_id') incident_id: string, @By() by: string): Promise<Incident | undefined> {
    return this.byHand(acknowledgeIncident, { incident_id, by });
  }

  @Route('POST /api/v1/incidents/:incident_id/resolve', {
    role: 'operate',
    summary: 'Resolve an incident by hand',
    reply: 'Incident',
  })
  resolve(@Param('incident_id') incident_id: string, @By() by: string): Promise<Incident | undefined> {
    return this.byHand(resolveIncident, { incident_id, by });
  }

  @Route('GET /api/v1/outbox', {
    role: 'read',
    summary: 'Captured notices, newest first',
    query: 'PageQuery',
    reply: 'OutboxPage',
  })
  outbox(@Query() query: Paged<PageQuery>): Promise<OutboxPage> {
    return this.models.outbox(query);
  }

  private async byHand(decide: Decide<ByHand>, command: ByHand): Promise<Incident | undefined> {
    await this.log.execute(decide, command);
    return this.models.incident(command.incident_id);
  }
}
