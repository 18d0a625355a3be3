import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import {
  ErrorCode,
  NatsError,
  connect,
  credsAuthenticator,
  type ConnectionOptions,
  type NatsConnection,
  type TlsOptions,
} from 'nats';
import { INBOX_PREFIX, Refusal, messageOf } from '#libs/contracts';

export type ClusterOptions = ConnectionOptions & { servers: string[] };

/** `NATS_URL` lists a cluster's servers with commas. The first one's credentials are used for all. */
export function connectionOptions(text: string): ClusterOptions {
  const urls = text.split(',').map((part) => URL.parse(part.includes('://') ? part.trim() : `nats://${part.trim()}`));
  const [first] = urls;
  if (!first || urls.some((url) => !url?.hostname)) {
    throw new Refusal('invalid', 'NATS_URL is not a URL. Write it as nats://user:password@host:4222, or with tls://.');
  }
  const [user, pass] = [first.username, first.password].map(decodeCredential);
  const [creds, caFile, certFile, keyFile] = ['NATS_CREDS', 'NATS_CA', 'NATS_CERT', 'NATS_KEY'].map(fileVariable);
  if (!certFile !== !keyFile) throw new Refusal('invalid', 'Set both NATS_CERT and NATS_KEY, or neither.');
  const wantsTls = caFile ?? certFile ?? urls.some((url) => url?.protocol === 'tls:');
  return {
    servers: urls.map((url) => url?.host ?? ''),
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    ...(creds ? { authenticator: credsAuthenticator(readFileSync(creds)) } : {}),
    // The client reads these at each connection, so a renewed certificate needs no restart.
    ...(wantsTls ? { tls: { caFile, certFile, keyFile } } : {}),
    name: 'midwatch',
    inboxPrefix: INBOX_PREFIX,
    reconnect: false,
    // The client's own look-up asks DNS before the hosts file, and knows no search domains.
    resolve: false,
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

function fileVariable(name: string): string | undefined {
  const file = process.env[name];
  if (!file) return undefined;
  try {
    readFileSync(file);
    return file;
  } catch (error) {
    // The value is not repeated if it is the key itself, in place of its path.
    const reason = file.includes('-----') ? 'it holds the contents' : messageOf(error);
    throw new Refusal('invalid', `${name} must be the path of a file that this user can read: ${reason}.`);
  }
}

/**
 * Connects to the first server that answers, starting from any. They are dialled one by one, because the client left
 * to itself holds the certificate of a server that it dials by address to the name `localhost`.
 */
export async function connectToAny(options: ClusterOptions): Promise<NatsConnection> {
  const start = randomInt(options.servers.length);
  const failures: string[] = [];
  for (const server of [...options.servers.slice(start), ...options.servers.slice(0, start)]) {
    try {
      return await connect({ ...options, servers: server, tls: options.tls && tlsFor(server, options.tls) });
    } catch (error) {
      const noTls = error instanceof NatsError && error.code === (ErrorCode.ServerOptionNotAvailable as string);
      failures.push(`${server}: ${noTls ? 'it does not offer TLS' : messageOf(error)}`);
    }
  }
  throw new Error(failures.sort().join('; '));
}

/** The client passes these on to Node. */
function tlsFor(server: string, files: TlsOptions): TlsOptions & { host: string; servername: string } {
  const host = new URL(`nats://${server}`).hostname.replace(/^\[|\]$/g, '');
  return { ...files, host, servername: isIP(host) ? '' : host };
}
