import { setTimeout as delay } from 'node:timers/promises';
import { Body, Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Broker, findFeed, recreateFeed } from '#libs/bus';
import { Refusal, messageOf, type ReplayMessage, type ReplayRequest, type ReplayResult } from '#libs/contracts';
import { Database, EventLog, headOf } from '#libs/event-log';
import { namesToReplay, replay } from '#libs/read-models';
import { EventStream } from '../http/event-stream';
import { Route } from '../http/route';

const RELAY_PATIENCE_MS = 20_000;
const KEEP_ALIVE_MS = 10_000;

type OnProgress = (position: number, head: number) => void;

@Controller()
export class ReplayController {
  constructor(
    private readonly database: Database,
    private readonly broker: Broker,
    private readonly log: EventLog,
  ) {}

  @Route('POST /api/v1/replay', {
    role: 'admin',
    summary: 'Rebuild from the log; closing the connection interrupts it',
    body: 'ReplayRequest',
    produces: 'text/event-stream',
    lasting: true,
    reply: 'ReplayMessage',
  })
  async replay(@Body() request: ReplayRequest, @Res() reply: FastifyReply): Promise<void> {
    const { verify = false } = request;
    if (request.stream && (verify || request.names?.length))
      throw new Refusal('invalid', '`stream` goes with neither `verify` nor names.');
    const names = namesToReplay(request.names);

    const stream = new EventStream(reply);
    const send = (message: ReplayMessage): void => stream.send(message);
    const onProgress: OnProgress = (position, head) => send({ kind: 'progress', position, head });
    const keepAlive = setInterval(() => void stream.write(': keep-alive\n\n'), KEEP_ALIVE_MS);
    try {
      const result = request.stream
        ? await this.republish(onProgress, stream.closed)
        : await replay(this.database, { names, verify, kinds: this.log.kinds, onProgress, interrupted: stream.closed });
      send({ kind: 'done', result });
    } catch (error) {
      send({ kind: 'failed', detail: messageOf(error) });
    }
    clearInterval(keepAlive);
    stream.end();
  }

  /** Starts the event stream again at the log's first position, and watches the relay fill it. */
  private async republish(onProgress: OnProgress, closed: AbortSignal): Promise<ReplayResult> {
    const link = await this.broker.link();
    const head = await headOf(this.database);
    await recreateFeed(link, 0, head);
    for (let position = 0, movedAt = Date.now(); position < head;) {
      if (Date.now() - movedAt > RELAY_PATIENCE_MS)
        throw new Error('No relay is filling the stream. It will once one runs.');
      await delay(100, undefined, { signal: closed });
      const reached = Math.min((await findFeed(link))?.position ?? 0, head);
      if (reached !== position) movedAt = Date.now();
      onProgress((position = reached), head);
    }
    return { events: head, rebuilt: [] };
  }
}
