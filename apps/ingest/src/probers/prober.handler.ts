import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { MONITOR_LIMITS, PROBE_LIMITS, Refusal, messageOf, whereJsonBreaks, type AttemptsReply } from '#libs/contracts';
import { Database, Outage, recordContact } from '#libs/event-log';
import { Installation, STATUS_OF, problemOf, type RequestHandler } from '#libs/host';
import { UnwelcomeProber, proberContact } from '#libs/monitors';
import { RateLimit } from '#libs/platform';
import { Presence } from '../presence';
import { Dispatcher } from './dispatcher';
import { Intake } from './intake';
import { Unsigned, claimIn, verify } from './signature';

export const PROBER_PREFIX = '/api/v1/prober/';

const MOST_BYTES = { poll: MONITOR_LIMITS.pollBytes, attempts: PROBE_LIMITS.batchBytes };
/** Batches that come faster than this share one record of contact. */
const CONTACT_MS = 250;

type Answer = [status: number, json: string, headers?: Record<string, string>];

function problem(status: number, detail: string, headers?: Record<string, string>): Answer {
  const json = JSON.stringify(problemOf(status, detail));
  return [status, json, { 'content-type': 'application/problem+json', ...headers }];
}

function fieldsOf(body: Buffer): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(body.toString() || '{}');
  } catch {
    throw new Refusal('invalid', `The body is not valid JSON: ${whereJsonBreaks(body.toString())}.`);
  }
  if (typeof value !== 'object' || value === null) throw new Refusal('invalid', 'The body must be a JSON object.');
  return value as Record<string, unknown>;
}

/** Speaks the probers' protocol. */
@Injectable()
export class ProberHandler implements RequestHandler {
  private readonly rate = new RateLimit(MONITOR_LIMITS.requestsPerMinute);
  private readonly contacts = new Map<string, number>();
  private bytesInFlight = 0;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly presence: Presence,
    private readonly dispatcher: Dispatcher,
    private readonly intake: Intake,
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const held = { bytes: 0 };
    const [status, json, headers] = await this.answer(request, held).catch((error) => this.refusal(error, request));
    this.bytesInFlight -= held.bytes;
    // What is left of a refused body is dropped as it comes, since a client that is cut off never sees the answer.
    request.resume();
    response.writeHead(status, {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(json),
      'cache-control': 'no-store',
      ...headers,
    });
    response.end(json);
  }

  private async answer(request: IncomingMessage, held: { bytes: number }): Promise<Answer> {
    const purpose = request.url?.slice(PROBER_PREFIX.length).split('?')[0];
    if (purpose !== 'poll' && purpose !== 'attempts') return problem(404, 'A prober has `poll` and `attempts`.');
    if (request.method !== 'POST') return problem(405, 'Send a POST.', { allow: 'POST' });
    const claim = claimIn(request.headers, Date.now());
    const body = await this.read(request, MOST_BYTES[purpose], held);
    verify(this.installation.secret, claim, purpose, body);
    const { prober } = claim;
    if (!this.rate.admits(prober)) {
      const detail = `A prober may send at most ${MONITOR_LIMITS.requestsPerMinute} requests a minute.`;
      return problem(429, detail, { 'retry-after': '10' });
    }
    const { version, attempts } = fieldsOf(body);
    await this.presence.confirm();
    const json =
      purpose === 'poll'
        ? await this.dispatcher.poll(prober, version)
        : JSON.stringify({ results: await this.intake.receive(prober, attempts) } satisfies AttemptsReply);
    await this.heard(prober);
    return [200, json];
  }

  private async read(request: IncomingMessage, most: number, held: { bytes: number }): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      held.bytes += chunk.length;
      this.bytesInFlight += chunk.length;
      if (held.bytes > most) throw new Refusal('too_large', `This request may have at most ${most} bytes.`);
      if (this.bytesInFlight > MONITOR_LIMITS.bytesInFlight)
        throw new Outage(`Over ${MONITOR_LIMITS.bytesInFlight} bytes of requests are under way. Try again.`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  private async heard(prober: string): Promise<void> {
    const now = performance.now();
    if (now - (this.contacts.get(prober) ?? -Infinity) < CONTACT_MS) return;
    this.contacts.set(prober, now);
    await recordContact(this.database, proberContact(prober));
  }

  private refusal(error: unknown, request: IncomingMessage): Answer {
    if (error instanceof Unsigned || error instanceof UnwelcomeProber) return problem(401, error.message);
    if (error instanceof Refusal) return problem(STATUS_OF[error.kind], error.message);
    if (error instanceof Outage) return problem(503, messageOf(error), { 'retry-after': '1' });
    // A client that hangs up is no fault of this service's.
    if (error !== request.errored) this.installation.logger.error({ err: error }, "A prober's request failed");
    return problem(500, 'The request failed. The log of the ingest service says why.');
  }
}
