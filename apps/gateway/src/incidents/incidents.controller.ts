import { Body, Controller, Param, Query } from '@nestjs/common';
import type {
  Decide,
  Incident,
  IncidentPage,
  IncidentsQuery,
  MonitorSilence,
  OutboxPage,
  PageQuery,
  Silence,
  SilenceRequest,
  Snooze,
  SnoozeRequest,
} from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import {
  acknowledgeIncident,
  readIncident,
  resolveIncident,
  silenceMonitor,
  silenceRunner,
  silenceStream,
  snoozeIncident,
  type ByHand,
} from '#libs/incidents';
import { ReadModels, findIncidents } from '#libs/read-models';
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
    query: 'IncidentsQuery',
    reply: 'IncidentPage',
  })
  list(@Query() query: Paged<IncidentsQuery>): Promise<IncidentPage> {
    return findIncidents(this.models, query);
  }

  @Route('GET /api/v1/incidents/:incident_id', { role: 'read', summary: 'One incident', reply: 'Incident' })
  show(@Param('incident_id') id: string): Promise<Incident> {
    return this.log.query((read) => readIncident(read, id).incident);
  }

  @Route('POST /api/v1/incidents/:incident_id/snooze', {
    role: 'operate',
    summary: "Hold an open incident's pages for a while",
    body: 'SnoozeRequest',
    reply: 'Snooze',
  })
  snooze(
    @Param('incident_id') incident_id: string,
    @Body() { seconds }: SnoozeRequest = {},
    @By() by: string,
  ): Promise<Snooze> {
    return this.log.execute(
      snoozeIncident,
      { incident_id, by, seconds },
      { reply: (read) => ({ incident_id, until: readIncident(read, incident_id).snoozed_until as string }) },
    );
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

  @Route('POST /api/v1/runners/:name/silence', {
    role: 'operate',
    summary: "Hold a runner's pages for a while, or end its silence",
    body: 'SilenceRequest',
    reply: 'Silence',
  })
  silence(@Param('name') name: string, @Body() { seconds }: SilenceRequest, @By() by: string): Promise<Silence> {
    const runner = name.toLowerCase();
    return this.log.execute(
      silenceRunner,
      { runner, seconds, by },
      { reply: (read) => ({ runner, until: read(silenceStream, runner) }) },
    );
  }

  @Route('POST /api/v1/monitors/:name/silence', {
    role: 'operate',
    summary: "Hold a monitor's pages for a while, or end its silence",
    body: 'SilenceRequest',
    reply: 'MonitorSilence',
  })
  silenceMonitor(
    @Param('name') name: string,
    @Body() { seconds }: SilenceRequest,
    @By() by: string,
  ): Promise<MonitorSilence> {
    const monitor = name.toLowerCase();
    return this.log.execute(
      silenceMonitor,
      { monitor, seconds, by },
      { reply: (read) => ({ monitor, until: read(silenceStream, monitor) }) },
    );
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
