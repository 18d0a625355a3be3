import { Controller, Headers, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { LIMITS, Refusal, type CloudEvent, type EventPage, type EventsQuery, type FeedQuery } from '#libs/contracts';
import { Database, LogTail, cloudEventJson, eventsBefore, headOf, positionBefore } from '#libs/event-log';
import { pageOf, positionIn } from '#libs/read-models';
import { EventStream } from '../http/event-stream';
import { Route, type GuardedRequest, type Paged } from '../http/route';
import { followLog } from './follow-log';

@Controller()
export class EventsController {
  private subscribers = 0;

  constructor(
    private readonly database: Database,
    private readonly tail: LogTail,
  ) {}

  @Route('GET /api/v1/events', {
    role: 'read',
    summary: 'Events, newest first',
    query: 'EventsQuery',
    reply: 'EventPage',
  })
  async list(@Query() query: Paged<EventsQuery>): Promise<EventPage> {
    const found = await eventsBefore(this.database, positionIn(query.cursor), query, query.limit + 1, LIMITS.pageBytes);
    const bytes = found.reduce((sum, { json }) => sum + Buffer.byteLength(json), 0);
    const limit = bytes > LIMITS.pageBytes ? found.length - 1 : query.limit;
    const events = found.map((event) => JSON.parse(cloudEventJson(event)) as CloudEvent);
    return pageOf(events, limit, ({ position }) => String(position));
  }

  @Route('GET /api/v1/events/stream', {
    role: 'read',
    summary: 'The event feed, as server-sent events whose id is the position',
    query: 'FeedQuery',
    headers: { 'Last-Event-ID': 'Resumes after this position.' },
    produces: 'text/event-stream',
    lasting: true,
    reply: 'CloudEvent',
  })
  async stream(
    @Query() query: FeedQuery,
    @Headers('last-event-id') lastId: string | undefined,
    @Req() { caller }: GuardedRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    if (lastId && !/^\d{1,15}$/.test(lastId))
      throw new Refusal('invalid', "Last-Event-ID must be an event's position.");
    if (this.subscribers >= LIMITS.feedSubscribers) {
      throw new Refusal('too_many', `A gateway serves at most ${LIMITS.feedSubscribers} feeds at once.`);
    }
    // A position past the head is from before a restore. Waiting for it would hide the new events.
    const position = Math.min(lastId ? Number(lastId) : await this.startOf(query), await headOf(this.database));
    const stream = new EventStream(reply, { 'midwatch-position': position });
    this.subscribers += 1;
    // In an outage the feed ends, and its reader resumes from the last id.
    await followLog(this.tail, stream, position, query, caller?.token_id).catch(() => undefined);
    this.subscribers -= 1;
    stream.end();
  }

  private async startOf({ after, since }: FeedQuery): Promise<number> {
    if (since === undefined) return after ?? Infinity;
    if (Number.isNaN(Date.parse(since))) throw new Refusal('invalid', 'query.since is not a time that exists.');
    return Math.max(after ?? 0, await positionBefore(this.database, new Date(since)));
  }
}
