import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LIMITS, Refusal } from '#libs/contracts';
import { RateLimit, wholeNumberVariable } from '#libs/platform';
import { addressOf } from '../access/address';
import { Callers } from '../access/callers';
import { Guesses } from '../access/guesses';
import { ROUTES, type GuardedRequest, type RouteSpec } from './route';
import { TooMany } from './too-many';
import { Turns } from './turns';

/** About a hundred triggers. */
const BYTES_OF_A_TURN = 2048;
/** No one body keeps its client's small requests waiting. */
const HEAVIEST = LIMITS.requestsAtOnce / 2;
const UNKNOWN_LENGTH_WEIGHT = 8;

interface Turn {
  end: () => void;
  isLasting: boolean;
  /** Its handler works on even if the client hangs up, so only the reply ends it. */
  isHandled: boolean;
}

type EnteringRequest = GuardedRequest & { turn?: Turn };

function weightOf({ headers }: FastifyRequest): number {
  if (headers['transfer-encoding'] !== undefined) return UNKNOWN_LENGTH_WEIGHT;
  return Math.min(1 + Math.floor(Number(headers['content-length'] ?? 0) / BYTES_OF_A_TURN), HEAVIEST);
}

/**
 * What every request passes before its body is read: its client's rate, its turn, and the look-up of its caller.
 * Turns keep the queues for the log and for PostgreSQL short, and under `up` the alerter stands in those same queues.
 */
@Injectable()
export class Entrance implements OnModuleInit {
  private readonly rate = new RateLimit(
    wholeNumberVariable('MIDWATCH_REQUESTS_PER_MINUTE', LIMITS.requestsPerMinute, 1, 1_000_000_000),
  );
  private readonly turns = new Turns(LIMITS.requestsAtOnce, LIMITS.requestsWaiting);
  private readonly routes = new Map(ROUTES.map((route) => [`${route.method} ${route.path}`, route]));

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly callers: Callers,
    private readonly guesses: Guesses,
  ) {}

  onModuleInit(): void {
    this.http.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onRequest', (request, reply) => this.enter(request, reply))
      .addHook('preHandler', ({ turn }: EnteringRequest, _, done) => {
        if (turn?.isLasting) turn.end();
        else if (turn) turn.isHandled = true;
        done();
      })
      .addHook('onSend', ({ turn }: EnteringRequest, _, __, done) => {
        turn?.end();
        done();
      });
  }

  private async enter(request: EnteringRequest, reply: FastifyReply): Promise<void> {
    const path = request.routeOptions.url ?? '';
    const route = this.routes.get(`${request.method === 'HEAD' ? 'GET' : request.method} ${path}`);
    const address = addressOf(request);
    const credential = route?.role ? this.callers.credentialIn(request, address) : undefined;
    // Strangers count by route, so that a crowd on the status page stops nobody from answering a page.
    const isKnown = credential && this.guesses.isProven(credential.claim);
    const client = isKnown ? credential.claim.digest : `${address} ${path}`;
    // A load balancer would take a 429 there for a dead replica.
    if (path !== '/health' && !this.rate.admits(client)) {
      const limit = `A client may send at most ${this.rate.perMinute} requests a minute (MIDWATCH_REQUESTS_PER_MINUTE).`;
      throw new TooMany(limit, this.rate.secondsLeft());
    }
    if (request.is404) throw new Refusal('not_found', `Cannot ${request.method} ${request.url}`);
    await this.waitForTurn(client, route, request, reply);
    if (route?.role) request.caller = await this.callers.identify(request, credential);
  }

  /** It never resolves for a client that hangs up while it waits. */
  private waitForTurn(
    client: string,
    route: RouteSpec | undefined,
    request: EnteringRequest,
    reply: FastifyReply,
  ): Promise<void> {
    return new Promise((begin) => {
      const end = this.turns.take(client, weightOf(request), begin);
      if (!end) {
        const limit = `A client may have ${LIMITS.requestsAtOnce} requests under way and ${LIMITS.requestsWaiting} waiting`;
        throw new TooMany(`${limit}, each ${BYTES_OF_A_TURN} bytes of a body counting as one more.`, 1);
      }
      const turn = (request.turn = { end, isLasting: route?.lasting === true, isHandled: false });
      request.raw.once('close', () => {
        if (!turn.isHandled && !request.raw.readableEnded) end();
      });
      // A reply that its handler writes by itself passes no hook.
      reply.raw.once('close', () => {
        if (reply.sent) end();
      });
    });
  }
}
