import { setTimeout as delay } from 'node:timers/promises';
import { Server, type CustomTransportStrategy, type MessageHandler } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import { EVENTS_STREAM, messageOf, type LoggedEvent, type ServiceName } from '#libs/contracts';
import { Outage, advanceCursor, cursorOf, eventAt, parseEvent, type Database, type LogTail } from '#libs/event-log';
import { during, tracer, type Loop, type Loops } from '#libs/platform';
import type { Broker } from './broker';
import { EventConsumer, type Batch } from './event-consumer';
import { messaging } from './messaging';

/** The pattern of a handler that takes each `Batch` whole, and commits the service's cursor with its own work. */
export const EVERY_BATCH = '*';

const REDELIVERED = 'dead_letter.redelivered';
const CURSOR_MS = 100;
const RETRY_DELAYS_MS = [50, 500];

interface TransportOptions {
  service: ServiceName;
  database: Database;
  tail: LogTail;
  broker: Broker;
  loops: Loops;
  /** Records an event whose handler keeps failing. */
  deadLetter(event: LoggedEvent, reason: string): Promise<unknown>;
  /** Records how handling such an event again went. */
  redelivered(outcome: { dead_letter_id: string; drain: number; failure?: string }): Promise<unknown>;
}

/**
 * A durable transport for `@EventPattern(type)`. A batch's handlers start in the log's order and run together, so
 * that they share a commit. The batch is acknowledged once they have all resolved.
 */
export class JetStreamTransport extends Server implements CustomTransportStrategy {
  private consumer: EventConsumer | undefined;
  private loop: Loop | undefined;
  private handled = 0;
  private cursorTimer: NodeJS.Timeout | undefined;

  constructor(private readonly options: TransportOptions) {
    super();
  }

  listen(started: () => void): void {
    const { service, database, tail, broker, loops } = this.options;
    const whole = this.messageHandlers.get(EVERY_BATCH);
    const consumer = (this.consumer = new EventConsumer(database, tail, broker, {
      service,
      cursor: () => this.flushCursor().then(() => cursorOf(database, service)),
      // Imported events are history: they fill the read models, and no other handler hears of them.
      wants: (type, imported) =>
        whole !== undefined || (!imported && (type === REDELIVERED || this.messageHandlers.has(type))),
      handle: (batch) => (whole ? call(whole, batch) : this.handleEach(batch)),
    }));
    this.loop = loops.start(service, (stopping) => consumer.consume(stopping));
    started();
  }

  async close(): Promise<void> {
    await this.loop?.stop();
    await this.flushCursor();
    this.consumer?.close();
  }

  on(): never {
    throw new Error('This transport has no status events: ask /health.');
  }

  unwrap<T>(): T {
    return this.options.broker as T;
  }

  private async handleEach({ events, through }: Batch): Promise<void> {
    const outcomes = await Promise.allSettled(events.map((event) => this.dispatch(event)));
    for (const [index, outcome] of outcomes.entries()) {
      if (outcome.status === 'rejected') await this.retry(events[index] as LoggedEvent, outcome.reason);
    }
    this.saveCursor(through);
  }

  /** Not for every batch: a cursor that is behind only repeats events, and a repeat appends nothing. */
  private saveCursor(position: number): void {
    this.handled = position;
    this.cursorTimer ??= setTimeout(() => void this.flushCursor(), CURSOR_MS);
  }

  private async flushCursor(): Promise<void> {
    if (!this.cursorTimer) return;
    clearTimeout(this.cursorTimer);
    this.cursorTimer = undefined;
    await advanceCursor(this.options.database, this.options.service, this.handled).catch(() => undefined);
  }

  private async retry(event: LoggedEvent, error: unknown, tries = 0): Promise<void> {
    // A server's outage is not the message's fault.
    if (error instanceof Outage) throw error;
    const pause = RETRY_DELAYS_MS[tries];
    if (pause === undefined) return void (await this.options.deadLetter(event, messageOf(error)));
    await delay(pause);
    await this.dispatch(event).catch((again: unknown) => this.retry(event, again, tries + 1));
  }

  private dispatch(event: LoggedEvent): Promise<void> {
    if (event.type === REDELIVERED) return this.redeliver(event);
    const span = tracer()?.child(`process ${event.type}`, event.traceparent, {
      kind: 'consumer',
      attributes: {
        ...messaging('process', EVENTS_STREAM),
        'messaging.consumer.group.name': this.options.service,
        'midwatch.subject': event.subject,
        'midwatch.position': event.position,
      },
    });
    const handled = call(this.messageHandlers.get(event.type) as MessageHandler, event);
    return span ? during(span, handled) : handled;
  }

  /** Drains a dead letter of this service. Its event is behind the cursor, so it comes straight from the log. */
  private async redeliver({ data }: LoggedEvent<typeof REDELIVERED>): Promise<void> {
    const { dead_letter_id, drain, service, position } = data;
    if (service !== this.options.service) return;
    const event = await eventAt(this.options.database, position);
    let failure: string | undefined;
    try {
      if (!event) throw new Error(`the log has no event at ${position}`);
      await this.dispatch(parseEvent(event));
    } catch (error) {
      if (error instanceof Outage) throw error;
      failure = messageOf(error);
    }
    await this.options.redelivered({ dead_letter_id, drain, failure });
  }
}

/** Nest hands back a handler's failure inside an Observable. */
async function call(handler: MessageHandler, payload: unknown): Promise<void> {
  const result: unknown = await handler(payload);
  if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
}
