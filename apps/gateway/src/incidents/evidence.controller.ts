import { Body, Controller, Param, Query } from '@nestjs/common';
import type { EntryPage, EntryRequest, PageQuery, RunbookEntry, Timeline, Why } from '#libs/contracts';
import { Database, EventLog, lastSuccess } from '#libs/event-log';
import { documentIncident, entryOf, explain, incidentStream, readIncident, timelineOf } from '#libs/incidents';
import { ReadModels } from '#libs/read-models';
import { By, Route, type Paged } from '../http/route';

/** What an incident leaves behind: why it paged or did not, and its runbook entry. */
@Controller()
export class EvidenceController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/incidents/:incident_id/why', {
    role: 'read',
    summary: 'The evidence and the rule behind an incident, and each of its notices',
    reply: 'Why',
  })
  async why(@Param('incident_id') id: string): Promise<Why> {
    const { why, cause } = await this.log.query((read) => ({
      why: explain(read, id),
      cause: readIncident(read, id).cause,
    }));
    const good = await lastSuccess(this.database, why.incident.subject, cause);
    const runs = [good?.run_id, why.evidence[0]?.run_id];
    const [from, to] = await Promise.all(runs.map(async (run) => run && (await this.models.run(run))?.prompt_version));
    return { ...why, prompt_change: from && to && from !== to ? { from, to } : null };
  }

  @Route('GET /api/v1/incidents/:incident_id/timeline', {
    role: 'read',
    summary: 'What happened to an incident, in order',
    reply: 'Timeline',
  })
  timeline(@Param('incident_id') id: string): Promise<Timeline> {
    return this.log.query((read) => timelineOf(read, id));
  }

  @Route('GET /api/v1/entries', {
    role: 'read',
    summary: 'The runbook entry of each incident that paged, newest first',
    query: 'PageQuery',
    reply: 'EntryPage',
  })
  async entries(@Query() query: Paged<PageQuery>): Promise<EntryPage> {
    const { items, next_cursor } = await this.models.incidents(query, 'paged');
    const entries = await this.log.query((read) =>
      items.flatMap(({ incident_id }) => read(incidentStream, incident_id) ?? []).map((state) => entryOf(read, state)),
    );
    return { items: entries, next_cursor };
  }

  @Route('POST /api/v1/incidents/:incident_id/entry', {
    role: 'operate',
    summary: "Add the fix or the prevention to an incident's runbook entry",
    body: 'EntryRequest',
    reply: 'RunbookEntry',
  })
  document(
    @Param('incident_id') incident_id: string,
    @Body() body: EntryRequest,
    @By() by: string,
  ): Promise<RunbookEntry> {
    return this.log.execute(
      documentIncident,
      { ...body, incident_id, by },
      { reply: (read) => entryOf(read, readIncident(read, incident_id)) },
    );
  }
}
