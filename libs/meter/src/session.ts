import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { LRUCache } from 'lru-cache';
import { messageOf, METER_LIMITS, storable, type Provider } from '#libs/contracts';
import { dollars, totalTokens, type OfAttempt, type Reservation, type Settlement, type WorstCase } from '#libs/runs';
import type { Books } from './books';
import { callSpan, endCallSpan } from './call-span';
import { lowering, survey, worstCaseOf } from './estimate';
import { forward, type Exchange } from './forward';
import { objectIn, parseObject, withChanges, type Json } from './json';
import { costOf, type Prices, type Tariff } from './prices';
import { refuse } from './refusals';
import { plainReader, streamReader, type ReplyReader } from './reply-readers';
import { Reservations } from './reservations';
import type { PaidRoute } from './routes';
import { keyMissing, type Upstream } from './upstream';

const MOST_WARNINGS = 20;

export interface MeteredUsage {
  calls: number;
  tokens: number;
  cost_usd: number;
  /** Why a call was refused for a budget. The attempt then stops. */
  refusal?: string;
}

interface SessionOptions {
  attempt: OfAttempt;
  /** The parent of its calls' spans. */
  traceparent?: string;
  books: Books;
  prices: Prices;
  upstreams: Partial<Record<Provider, Upstream>>;
  /** Called as each call starts and as it is settled, with the totals so far. */
  onCall(note: string, usage: MeteredUsage): void;
  /** Adds a line to the run's output. */
  warn(line: string): void;
  /** Tells a person. It never rejects. */
  notify(line: string): Promise<void>;
}

interface Call {
  exchange: Exchange;
  provider: Provider;
  route: PaidRoute;
  bytes: Buffer;
  body: Json;
  /** `<provider>/<model>`. */
  model: string;
  tariff: Tariff;
}

/** One attempt's calls: each is reserved, sent and settled. */
export class Session {
  readonly key = `mw-meter-${randomBytes(24).toString('hex')}`;
  private readonly reservations: Reservations;
  private readonly underWay = new Map<ServerResponse, Promise<void>>();
  private readonly warned = new Set<string>();
  /** The size of each stored response, for a call that continues one. */
  private readonly earlier = new LRUCache<string, number>({ max: 1000 });
  private readonly totals = { calls: 0, tokens: 0, cost: 0 };
  private readonly notices: Promise<void>[] = [];
  private refusal: string | undefined;

  constructor(readonly options: SessionOptions) {
    this.reservations = new Reservations(options.books, options.attempt, {
      passed: (reason) => this.stop(reason),
      failed: (error) => this.warn(`A call could not be settled, so it costs its reservation: ${messageOf(error)}`),
    });
  }

  /** Holds a request from its first byte, so that `close` can end it. */
  admit(response: ServerResponse, serve: () => Promise<void>): void {
    if (this.underWay.size >= METER_LIMITS.callsAtOnce)
      return refuse(response, 'too_many', `an attempt may have ${METER_LIMITS.callsAtOnce} calls under way at once.`);
    const served = serve()
      .catch((error: unknown) => refuse(response, 'internal', messageOf(error)))
      .finally(() => this.underWay.delete(response));
    this.underWay.set(response, served);
  }

  async meter(provider: Provider, route: PaidRoute, exchange: Exchange, bytes: Buffer): Promise<void> {
    const body = parseObject(bytes.toString());
    if (typeof body?.model !== 'string' || body.model.length > METER_LIMITS.modelChars)
      return refuse(exchange.response, 'invalid', 'the body must be uncompressed JSON that names a model.');
    const model = storable(`${provider}/${body.model}`);
    const found = survey(body);
    const tariff = this.options.prices.tariffOf(model, found.terms);
    if (!tariff.known)
      this.warn(
        `${model} has no known price, so it is charged the dearest one. Add it to \`prices\` in the settings.`,
        true,
      );
    const previous = body.previous_response_id;
    const earlierTokens = typeof previous === 'string' ? this.earlier.get(previous) : 0;
    const worst = worstCaseOf({ provider, route, body, bytes: bytes.length, found, tariff, earlierTokens });
    const call = { exchange, provider, route, bytes, body, model, tariff };

    this.totals.calls += 1;
    this.beat(`calling ${model}`);
    const span = callSpan(this.options.traceparent, provider, model.slice(provider.length + 1), exchange);
    const spare = this.refusal === undefined ? this.reservations.takeSpare(worst) : undefined;
    const reservation = spare ?? (await this.reserve(call, worst));
    if (!reservation) return span && endCallSpan(span, exchange.response, undefined);
    // If sending throws, nothing has left.
    let settlement: Settlement = { call: reservation.call, outcome: 'unused', cost: 0 };
    try {
      if (!exchange.response.destroyed) settlement = await this.send(call, reservation);
    } finally {
      this.reservations.settle(settlement);
      if (span) endCallSpan(span, exchange.response, settlement);
    }
    this.totals.cost += settlement.cost;
    this.totals.tokens += totalTokens(settlement.tokens);
    this.beat(`called ${model}`);
  }

  /** Cuts the calls that are under way, and resolves once every call is settled. */
  async close(): Promise<MeteredUsage> {
    for (const response of this.underWay.keys()) response.destroy();
    this.reservations.wake();
    await Promise.all(this.underWay.values());
    await Promise.all([this.reservations.close(), ...this.notices]);
    return this.usage();
  }

  /** Each warning is given once. */
  warn(line: string, notifies = false): void {
    if (this.warned.has(line) || this.warned.size >= MOST_WARNINGS) return;
    this.warned.add(line);
    this.options.warn(line);
    if (notifies) this.notices.push(this.options.notify(line));
  }

  private async reserve({ exchange: { response }, model }: Call, worst: WorstCase): Promise<Reservation | undefined> {
    const verdict = await this.reservations.reserve(model, worst, () => {
      this.beat(`waiting for other calls to settle before calling ${model}`);
      return !response.destroyed;
    });
    if (verdict.kind === 'reserved') return verdict.reservation;
    if (verdict.kind === 'ended') refuse(response, 'key', 'the attempt that this key was for has ended.');
    if (verdict.kind === 'refused') {
      refuse(response, 'budget', `${verdict.reason}.`);
      this.stop(verdict.reason);
    }
    return undefined;
  }

  private async send(call: Call, { call: number, amount, lowered_to }: Reservation): Promise<Settlement> {
    const { exchange, route, bytes, body, model, tariff } = call;
    const changes = lowered_to === undefined ? {} : lowering(route, body, lowered_to);
    if (lowered_to !== undefined) this.warn(`The output limit of a call to ${model} was lowered to fit the budget.`);
    const options = objectIn(body.stream_options);
    const hidesUsage = route.mustAskForUsage === true && body.stream === true && options.include_usage !== true;
    if (hidesUsage) changes.stream_options = { ...options, include_usage: true };

    let reader: ReplyReader | undefined;
    const delivery = await forward(exchange, withChanges(bytes, body, changes), (isStream) => {
      return (reader = isStream ? streamReader(route, hidesUsage) : plainReader());
    });
    if (exchange.response.statusCode === 401 && !exchange.upstream.key) this.warn(keyMissing(call.provider));
    if (delivery === 'rejected') return { call: number, model, outcome: 'rejected', cost: 0 };
    const reading = reader?.reading();
    const usage = reading?.final ? route.usageIn(reading.usage) : undefined;
    if (!usage) {
      this.warn(`The usage of a call to ${model} never arrived, so it costs its reservation.`);
      return { call: number, model, outcome: 'estimated', cost: amount };
    }
    if (typeof reading?.id === 'string') this.earlier.set(reading.id, totalTokens(usage.tokens));
    return { call: number, model, outcome: 'billed', cost: costOf(usage, tariff), tokens: usage.tokens };
  }

  private stop(reason: string): void {
    this.refusal ??= reason;
    this.beat(reason);
  }

  private beat(note: string): void {
    this.options.onCall(note, this.usage());
  }

  private usage(): MeteredUsage {
    const { calls, tokens, cost } = this.totals;
    return { calls, tokens, cost_usd: dollars(cost), refusal: this.refusal };
  }
}
