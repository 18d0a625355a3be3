import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import {
  NatsError,
  connect,
  credsAuthenticator,
  type ConnectionOptions,
  type JetStreamClient,
  type JetStreamManager,
  type NatsConnection,
} from 'nats';
import { INBOX_PREFIX, Refusal, messageOf } from '#libs/contracts';
import { Outage } from '#libs/event-log';
import { once, wholeNumberVariable } from '#libs/platform';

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
  private readonly options: ConnectionOptions;
  private readonly replicas = wholeNumberVariable('MIDWATCH_NATS_REPLICAS', 1, 1, 5);

  constructor(url: string) {
    this.options = connectionOptions(url);
  }

  async close(): Promise<void> {
    await this.current?.close();
  }

  private async connect(): Promise<Link> {
    try {
      const connection = (this.current = await connect(this.options));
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

/** `NATS_URL` lists a cluster's servers with commas. The first one's credentials are used for all. */
export function connectionOptions(text: string): ConnectionOptions {
  const urls = text.split(',').map((part) => URL.parse(part.includes('://') ? part.trim() : `nats://${part.trim()}`));
  const [first] = urls;
  if (!first || urls.some((url) => !url?.hostname)) {
    throw new Refusal('invalid', 'NATS_URL is not a URL. Write it as nats://user:password@host:4222, or with tls://.');
  }
  const [user, pass] = [first.username, first.password].map(decodeCredential);
  const { NATS_CREDS, NATS_CA, NATS_CERT, NATS_KEY } = process.env;
  return {
    servers: urls.map((url) => url?.host ?? ''),
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    ...(NATS_CREDS ? { authenticator: credsAuthenticator(readFileSync(NATS_CREDS)) } : {}),
    ...(first.protocol === 'tls:' ? { tls: { caFile: NATS_CA, certFile: NATS_CERT, keyFile: NATS_KEY } } : {}),
    name: 'midwatch',
    inboxPrefix: INBOX_PREFIX,
    reconnect: false,
    timeout: 3000,
    pingInterval: 5000,
    maxPingOut: 3,
    noAsyncTraces: true,
  };
}

function decodeCredential(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new Refusal('invalid', 'NATS_URL has a stray % in its user or password. Write it as %25.');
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
