import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { PING_LIMITS, Refusal } from '#libs/contracts';
import { EventLog, Outage } from '#libs/event-log';
import { Installation, STATUS_OF, type RequestHandler } from '#libs/host';
import { createByPing, parsePing, receivePing, runOfPing, runbookForSlug, type Ping } from '#libs/pings';
import { RateLimit } from '#libs/platform';
import { Bodies } from './bodies';
import { Directory } from './directory';
import { Presence } from './presence';

export const PING_PREFIX = '/ping/';

const METHODS = ['HEAD', 'GET', 'POST', 'PUT'];

type Answer = [status: number, text: string, headers?: Record<string, string>];

/** Speaks the Healthchecks.io ping protocol. */
@Injectable()
export class PingHandler implements RequestHandler {
  private readonly rate = new RateLimit(PING_LIMITS.perMinute);

  constructor(
    private readonly installation: Installation,
    private readonly log: EventLog,
    private readonly directory: Directory,
    private readonly bodies: Bodies,
    private readonly presence: Presence,
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [status, text, headers] = await this.answer(request).catch((error) => this.refusal(error, request));
    response.writeHead(status, {
      'content-type': 'text/plain; charset=utf-8',
      'content-length': text.length,
      'cache-control': 'no-store',
      'access-control-allow-origin': '*',
      'ping-body-limit': PING_LIMITS.bodyBytes,
      ...headers,
    });
    response.end(text);
  }

  private async answer(request: IncomingMessage): Promise<Answer> {
    const { method = '', url = '' } = request;
    if (!METHODS.includes(method)) return [405, 'method not allowed', { allow: METHODS.join(', ') }];
    const [path = '', query] = url.slice(PING_PREFIX.length).split('?');
    const { address, signal } = parsePing(path, new URLSearchParams(query));
    const runner = await this.directory.runnerAt(address);
    if (!this.rate.admits(runner)) return [429, 'rate limited', { 'retry-after': '60' }];

    const ping: Ping = { ...signal, runner, posted: method === 'POST', body: await this.bodies.read(request, runner) };
    const created = 'slug' in address && address.create && (await this.create(runner));
    await this.presence.confirm();
    const runId = await this.log.execute(receivePing, ping, { reply: (read, events) => runOfPing(read, ping, events) });
    if (runId !== null && ping.body !== '') await this.bodies.keep(runId, ping);
    return created ? [201, 'Created'] : [200, 'OK'];
  }

  private async create(runner: string): Promise<boolean> {
    const { checkDocument } = await import('#libs/manifest');
    const checked = checkDocument(runbookForSlug(runner), undefined);
    if (checked.kind !== 'runner') throw new Refusal('invalid', 'invalid url format');
    return (await this.log.execute(createByPing, checked.definition)).length > 0;
  }

  private refusal(error: unknown, request: IncomingMessage): Answer {
    if (error instanceof Refusal) return [STATUS_OF[error.kind], error.message];
    if (error instanceof Outage) return [503, 'try again', { 'retry-after': '1' }];
    // A client that hangs up is no fault of this service's.
    if (error !== request.errored) this.installation.logger.error({ err: error }, 'A ping failed');
    return [500, 'internal error'];
  }
}
