import { Controller, Param, Query } from '@nestjs/common';
import { cut, Refusal, type QueuedEventDetail, type QueuePage, type QueueQuery } from '#libs/contracts';
import { Database, eventAt, EventLog } from '#libs/event-log';
import { listQueue, matcherPosition, positionIn, queueRows, ReadModels, type QueueFilter } from '#libs/read-models';
import { retryEvent } from '#libs/triggers';
import { By, Route, type Paged } from '../http/route';

@Controller()
export class QueueController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly models: ReadModels,
  ) {}

  @Route('GET /api/v1/queue', {
    role: 'read',
    summary: 'The event queue, newest first',
    query: 'QueueQuery',
    reply: 'QueuePage',
  })
  list(@Query() { cursor, ...query }: Paged<QueueQuery>): Promise<QueuePage> {
    return this.find({ ...query, before: positionIn(cursor) });
  }

  @Route('GET /api/v1/queue/:position', {
    role: 'read',
    summary: 'One event of the queue, with its data',
    reply: 'QueuedEventDetail',
  })
  async get(@Param('position') text: string): Promise<QueuedEventDetail> {
    const position = /^\d{1,15}$/.test(text) ? Number(text) : 0;
    const [entry] = (await this.find({ position, limit: 1 })).items;
    const event = entry && (await eventAt(this.database, position));
    if (!entry || !event) {
      const missing = `The queue has no event at ${JSON.stringify(cut(text, 100))}.`;
      throw new Refusal('not_found', `${missing} GET /api/v1/queue lists those that it has.`);
    }
    return { ...entry, data: JSON.parse(event.json) as Record<string, unknown> };
  }

  @Route('POST /api/v1/queue/:position/retry', {
    role: 'operate',
    summary: "Start an event's failed and refused runs again",
    reply: 'QueuedEventDetail',
  })
  async retry(@Param('position') text: string, @By() by: string): Promise<QueuedEventDetail> {
    const { position } = await this.get(text);
    await this.log.execute(retryEvent, { position, by });
    return this.get(text);
  }

  private async find(filter: Omit<QueueFilter, 'matched'>): Promise<QueuePage> {
    // Asked first: every match up to there is then in the read model.
    const matched = await matcherPosition(this.database);
    return this.models.read(queueRows, () => listQueue(this.database, { ...filter, matched }));
  }
}
