import { setTimeout as delay } from 'node:timers/promises';
import { AckPolicy, ErrorCode, NatsError, nanos, type Consumer, type JsMsg } from 'nats';
import { WORK_STREAM, consumerName, type Placement } from '#libs/contracts';
import { Wakeup } from '#libs/platform';
import { ifThere, type Broker, type Link } from './broker';
import { RUNS_PER_MESSAGE, workSubject } from './queues';

/** A message is acknowledged as soon as its run is claimed, so this only covers the claim. */
const ACK_WAIT_MS = 5000;
const PULL_MS = 10_000;
const ANSWER_MS = 2000;
const NO_STREAM_MS = 200;

/** When it is full, it lets this much time pass, so that one pull refills several places. */
const REFILL_MS = 20;

export interface Taker {
  placement: Placement;
  /** Called once the log has settled who has the run. */
  claimed(): void;
  /** Whether one more run could be taken now without keeping another from its place. */
  hasRoom(): boolean;
}

/** Runs a run. It never rejects. */
type TakeRun = (runId: string, taker: Taker) => Promise<void>;

/** Takes the runs of one pool and lane, never more than it has room for. Every executor shares one durable consumer. */
export class WorkConsumer {
  private busy = 0;
  private readonly freed = new Wakeup();

  constructor(
    private readonly broker: Broker,
    private readonly placement: Placement,
    private readonly capacity: number,
    private readonly take: TakeRun,
  ) {}

  /** A step for a loop. */
  async consume(stopping: AbortSignal): Promise<number> {
    const link = await this.broker.link();
    const consumer = await this.join(link);
    if (!consumer) return NO_STREAM_MS;
    const ending = [stopping, link.closed];
    let endPull = (): void => undefined;
    const end = (): void => {
      endPull();
      this.freed.wake();
    };
    const over = (): boolean => ending.some((signal) => signal.aborted);
    for (const signal of ending) signal.addEventListener('abort', end);
    try {
      while (!over()) {
        if (this.busy >= this.capacity) {
          await this.freed.sleep(PULL_MS);
          await delay(REFILL_MS);
          continue;
        }
        const max_messages = Math.ceil((this.capacity - this.busy) / RUNS_PER_MESSAGE[this.placement.lane]);
        const messages = await consumer.fetch({ max_messages, expires: PULL_MS });
        endPull = () => messages.stop();
        if (over()) end();
        for await (const message of messages) this.work(message, link, stopping);
        // A consumer that has gone does not always say so.
        if (messages.getReceived() === 0 && !over()) await consumer.info();
      }
    } finally {
      for (const signal of ending) signal.removeEventListener('abort', end);
    }
    return 0;
  }

  private async join(link: Link): Promise<Consumer | undefined> {
    const { manager, jetstream } = link;
    const name = `${consumerName('executor')}-${this.placement.pool}-${this.placement.lane}`;
    const config = {
      durable_name: name,
      filter_subject: workSubject(this.placement),
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
      max_ack_pending: 20_000,
    };
    const found = await ifThere(manager.consumers.info(WORK_STREAM, name));
    if (!found && !(await ifThere(manager.consumers.add(WORK_STREAM, config)))) return undefined;
    if (await answers(link, name)) return jetstream.consumers.get(WORK_STREAM, name);
    await ifThere(manager.consumers.delete(WORK_STREAM, name));
    return undefined;
  }

  private work(message: JsMsg, { connection }: Link, stopping: AbortSignal): void {
    const runIds = message.string().split('\n');
    let unclaimed = runIds.length;
    // Preconditions can take longer than the broker would wait.
    const stillChecking = setInterval(() => connection.isClosed() || message.working(), ACK_WAIT_MS / 2);
    const taker: Taker = {
      placement: this.placement,
      claimed() {
        if (--unclaimed > 0) return;
        clearInterval(stillChecking);
        if (!connection.isClosed()) message.ack();
      },
      hasRoom: () => this.busy < this.capacity && !stopping.aborted,
    };
    const free = (): void => {
      this.busy -= 1;
      this.freed.wake();
    };
    this.busy += runIds.length;
    for (const runId of runIds) void this.take(runId, taker).then(free);
  }
}

/**
 * A consumer that nats-server 2.9 added while it was still making the stream counts messages as delivered and never
 * sends one. It sends no refusal either, so a pull that is malformed shows it, and takes no message from a sound one.
 */
async function answers({ connection }: Link, name: string): Promise<boolean> {
  const malformed = JSON.stringify({ batch: 1, expires: nanos(1), idle_heartbeat: nanos(1000) });
  try {
    await connection.request(`$JS.API.CONSUMER.MSG.NEXT.${WORK_STREAM}.${name}`, malformed, { timeout: ANSWER_MS });
    return true;
  } catch (error) {
    if (error instanceof NatsError && error.code === (ErrorCode.Timeout as string)) return false;
    throw error;
  }
}
