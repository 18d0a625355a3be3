import { Refusal, type ServiceName } from '#libs/contracts';
import { localProberKey } from '#libs/monitors';
import { PingAddresses } from '#libs/pings';
import { requiredVariable, wholeNumberVariable, type Logger } from '#libs/platform';

export const DEFAULT_PORT = 7433;
/** For an ingest service that has no gateway beside it. */
export const DEFAULT_PING_PORT = 7434;
const SHORTEST_SECRET = 16;

export interface ServeOptions {
  host?: string;
  port?: number;
  pool?: string[];
}

/** What a process knows of the installation that it is part of, and of its own place in it. */
export class Installation {
  readonly databaseUrl = requiredVariable(
    'DATABASE_URL',
    'the PostgreSQL database, as postgres://user:password@host/name',
  );
  readonly natsUrl = requiredVariable('NATS_URL', 'the NATS server, as nats://user:password@host:4222');
  readonly secret = requiredVariable(
    'MIDWATCH_SECRET',
    'a long random text that every service shares: `openssl rand -hex 32`',
  );
  readonly pings = new PingAddresses(this.secret);
  private readonly localProberKey = localProberKey(this.secret);
  readonly leaseMs = wholeNumberVariable('MIDWATCH_LEASE_MS', 120_000, 500, 86_400_000);
  /** The address of this process's HTTP port, once it listens. */
  url = '';
  /** Aborts at the second signal to stop: whatever is being waited for ends now. */
  readonly hurry = new AbortController();

  constructor(
    readonly services: ServiceName[],
    readonly pools: string[],
    readonly logger: Logger,
  ) {
    if (this.secret.length < SHORTEST_SECRET) {
      throw new Refusal(
        'invalid',
        `MIDWATCH_SECRET needs at least ${SHORTEST_SECRET} characters: \`openssl rand -hex 32\`.`,
      );
    }
  }

  /** The base of links while `public_url` is not set. */
  get gatewayUrl(): string {
    if (this.services.includes('gateway')) return this.url;
    return process.env.MIDWATCH_URL ?? `http://127.0.0.1:${DEFAULT_PORT}`;
  }

  /** The installation's own secrets, which no job's output may show. */
  ownSecrets(): string[] {
    const passwords = [this.databaseUrl, ...this.natsUrl.split(',')].map((url) => URL.parse(url)?.password);
    return [this.secret, this.pings.key, this.localProberKey, process.env.MIDWATCH_TOKEN, ...passwords].filter(
      (value): value is string => Boolean(value),
    );
  }
}
