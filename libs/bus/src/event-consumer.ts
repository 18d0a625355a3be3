import { setTimeout as delay } from 'node:timers/promises';
import { AckPolicy, DeliverPolicy, type Consumer, type JsMsg } from 'nats';
import { EVENTS_STREAM, consumerName, type LoggedEvent, type ServiceName } from '#libs/contracts';
import { Leadership, headOf, parseEvent, type Database, type LogTail } from '#libs/event-log';
import { Wakeup } from '#libs/platform';
import { ifThere, type Broker, type Link } from './broker';
import { FEED_SUBJECT, IMPORTED_SUBJECT, agreesWithLog, findFeed } from './feed';
import { Pace, weightOf } from './pace';

const STANDBY_MS = 1000;
const REATTACH_MS = 100;
/** After this long with no message, the log is asked whether the broker is keeping any back. */
const QUIET_MS = 2000;
const IN_FLIGHT = 1000;
const FLOOD_BATCH = 8000;
/** In a flood, waiting this long lets the events of one run share a batch. */
const FLOOD_LINGER_MS = 200;

/** The events after one position and through another, less those of types that the service does not want. */
export interface Batch {
  after: number;
  through: number;
  events: LoggedEvent[];
}

interface Subscriber {
  service: ServiceName;
  /** The position through which it has handled the log. */
  cursor(): Promise<number>;
  wants(type: string, imported: boolean): boolean;
  /** Handles a batch and moves the service's cursor. If it throws, the batch comes again. */
  handle(batch: Batch): Promise<void>;
}

/**
 * Gives one replica of a service every event, in order. Its cursor in PostgreSQL is the truth: whenever anything is
 * amiss it reads what it lacks from the log, and makes its durable consumer again from there. It also reads the log
 * for as long as events come in a flood, where a page of them costs a fraction of as many messages.
 */
export class EventConsumer {
  private readonly leadership: Leadership;
  private readonly pace = new Pace();
  private position = 0;

  constructor(
    private readonly database: Database,
    private readonly tail: LogTail,
    private readonly broker: Broker,
    private readonly subscriber: Subscriber,
  ) {
    this.leadership = new Leadership(database, subscriber.service);
  }

  /** A step for a loop. */
  async consume(stopping: AbortSignal): Promise<number> {
    const deposed = await this.leadership.acquire();
    if (!deposed) return STANDBY_MS;
    const ending = [stopping, deposed];
    this.position = await this.subscriber.cursor();
    await this.readLog(ending);

    const link = await this.broker.link();
    const feed = await findFeed(link);
    // The relay is about to make it, or to make it again.
    if (!feed || !(await agreesWithLog(link, this.database, feed))) return REATTACH_MS * 2;
    await this.follow(await this.recreateConsumer(link, feed.base), feed.base, [...ending, link.closed]);
    return this.pace.isFlood ? 0 : REATTACH_MS;
  }

  close(): void {
    this.leadership.release();
  }

  private async readLog(ending: AbortSignal[]): Promise<void> {
    const head = await headOf(this.database);
    while ((this.position < head || this.pace.isFlood) && !ending.some((signal) => signal.aborted)) {
      const events = await this.tail.after(this.position, FLOOD_BATCH);
      const wanted = events
        .filter(({ type, imported = false }) => this.subscriber.wants(type, imported))
        .map((event) => parseEvent(event));
      const weight = events.reduce((sum, { json }) => sum + weightOf(json.length), 0);
      await this.handle(this.position + events.length, wanted, weight);
      if (this.pace.isFlood && weight < FLOOD_BATCH) await delay(FLOOD_LINGER_MS);
    }
  }

  private async recreateConsumer({ manager, jetstream }: Link, base: number): Promise<Consumer> {
    const name = consumerName(this.subscriber.service);
    await ifThere(manager.consumers.delete(EVENTS_STREAM, name));
    await manager.consumers.add(EVENTS_STREAM, {
      durable_name: name,
      ack_policy: AckPolicy.All,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: Math.max(this.position - base, 0) + 1,
      max_ack_pending: IN_FLIGHT,
      mem_storage: true,
    });
    return jetstream.consumers.get(EVENTS_STREAM, name);
  }

  /** Returns as soon as the broker cannot be relied on for the next event, or a flood begins. */
  private async follow(consumer: Consumer, base: number, ending: AbortSignal[]): Promise<void> {
    const arrived: JsMsg[] = [];
    const wakeup = new Wakeup();
    const messages = await consumer.consume({
      max_messages: IN_FLIGHT,
      abort_on_missing_resource: true,
      callback(message) {
        arrived.push(message);
        wakeup.wake();
      },
    });
    let over = false;
    const end = (): void => {
      over = true;
      wakeup.wake();
    };
    void messages.closed().then(end, end);
    for (const signal of ending) signal.addEventListener('abort', end);
    try {
      while (!over && !this.pace.isFlood && !ending.some((signal) => signal.aborted)) {
        if (
          !(await wakeup.sleep(QUIET_MS)) &&
          (await this.database.quiet.keep('head', () => headOf(this.database))) > this.position &&
          !arrived.length
        )
          return;
        if (!over && !(await this.take(arrived.splice(0), base))) return;
      }
    } finally {
      for (const signal of ending) signal.removeEventListener('abort', end);
      messages.stop();
    }
  }

  /** False at a gap, or at a message that is not the log's event at its place. */
  private async take(messages: JsMsg[], base: number): Promise<boolean> {
    const last = messages.at(-1);
    const events: LoggedEvent[] = [];
    let through = this.position;
    let weight = 0;
    for (const message of messages) {
      const position = base + message.seq;
      if (position <= through) continue;
      if (position !== ++through) return false;
      const { subject, data } = message;
      weight += weightOf(data.length);
      const imported = subject.startsWith(IMPORTED_SUBJECT);
      const type = subject.slice((imported ? IMPORTED_SUBJECT : FEED_SUBJECT).length, subject.lastIndexOf('.'));
      const wanted = this.subscriber.wants(type, imported);
      // The last one is always read, to show that the stream still has the base that it had.
      if (!wanted && message !== last) continue;
      const event = message.json<LoggedEvent>();
      if (event.position !== position) return false;
      if (wanted) events.push(event);
    }
    await this.handle(through, events, weight);
    last?.ack();
    return true;
  }

  private async handle(through: number, events: LoggedEvent[], weight: number): Promise<void> {
    if (through === this.position) return;
    await this.subscriber.handle({ after: this.position, through, events });
    this.pace.count(weight);
    this.position = through;
  }
}
