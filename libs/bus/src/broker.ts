import { setMaxListeners } from 'node:events';
import { NatsError, type JetStreamClient, type JetStreamManager, type NatsConnection } from 'nats';
import { messageOf } from '#libs/contracts';
import { Outage } from '#libs/event-log';
import { once, wholeNumberVariable } from '#libs/platform';
import { connectToAny, connectionOptions, type ClusterOptions } from './connect';

/** One connection to the broker. */
export interface Link {
  connection: NatsConnection;
  jetstream: JetStreamClient;
  manager: JetStreamManager;
  /** How many copies of each stream a cluster keeps. */
  replicas: number;
  closed: AbortSignal;
}

/**
 * The installation's NATS. The client's own reconnection is off: a broker that was away may have lost anything, so
 * each user of a link starts again from the log when it closes.
 */
export class Broker {
  link = once(() => this.connect());
  private current: NatsConnection | undefined;
  private readonly options: ClusterOptions;
  private readonly replicas = wholeNumberVariable('MIDWATCH_NATS_REPLICAS', 1, 1, 5);

  constructor(url: string) {
    this.options = connectionOptions(url);
  }

  async close(): Promise<void> {
    await this.current?.close();
  }

  private async connect(): Promise<Link> {
    try {
      const connection = (this.current = await connectToAny(this.options));
      const closing = new AbortController();
      // Each service and each pool listens.
      setMaxListeners(0, closing.signal);
      void connection.closed().then(() => {
        this.link = once(() => this.connect());
        closing.abort();
      });
      const manager = await connection.jetstreamManager({ checkAPI: false });
      return {
        connection,
        jetstream: connection.jetstream(),
        manager,
        replicas: this.replicas,
        closed: closing.signal,
      };
    } catch (error) {
      throw new Outage(`NATS is not available: ${messageOf(error)}`, { cause: error });
    }
  }
}

const STREAM_NOT_FOUND = 10059;
const CONSUMER_NOT_FOUND = 10014;
const MESSAGE_NOT_FOUND = 10037;

export function apiErrorCode(error: unknown): number | undefined {
  return error instanceof NatsError ? error.api_error?.err_code : undefined;
}

/** Undefined when the stream, consumer or message that the request names is not there. */
export async function ifThere<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if ([STREAM_NOT_FOUND, CONSUMER_NOT_FOUND, MESSAGE_NOT_FOUND].includes(apiErrorCode(error) ?? 0)) return undefined;
    throw error;
  }
}
