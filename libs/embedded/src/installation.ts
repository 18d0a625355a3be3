import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const INSTALLATION_FILE = 'installation.json';
export const LOOPBACK = '127.0.0.1';
/** The port that a new installation prefers. */
export const DEFAULT_PORT = 7433;
/** The name of Midwatch's user on both servers, and of its database. */
export const OWN_USER = 'midwatch';
export const FEED_USER = 'feed';

/** What a data folder remembers between starts. */
export interface Stored {
  secret: string;
  token: string;
  postgres_password: string;
  nats_password: string;
  feed_password: string;
  url?: string;
  http_port?: number;
  postgres_port?: number;
  nats_port?: number;
  postgres_program?: string;
  nats_program?: string;
}

export interface LocalInstallation {
  url: string;
  /** The owner's token. */
  token: string;
  /** The feed user. */
  nats: { url: string; user: string; password: string };
}

const CREDENTIALS = ['secret', 'token', 'postgres_password', 'nats_password', 'feed_password'] as const;

/** The absolute path of the data folder, given the value of `--data`. */
export function dataFolder(flag?: string): string {
  const chosen = flag || process.env.MIDWATCH_DATA;
  if (chosen) return resolve(chosen);
  if (existsSync(join('.midwatch', INSTALLATION_FILE))) return resolve('.midwatch');
  return resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'midwatch');
}

/** How to reach the installation in `dir`. Undefined until `up` has started there once. */
export function readInstallation(dir: string): LocalInstallation | undefined {
  const stored = readStored(dir);
  return stored?.url ? { url: stored.url, token: stored.token, nats: feedUser(stored) } : undefined;
}

export function readStored(dir: string): Stored | undefined {
  const file = join(dir, INSTALLATION_FILE);
  try {
    const stored = JSON.parse(readFileSync(file, 'utf8')) as Stored;
    const missing = CREDENTIALS.find((key) => typeof stored[key] !== 'string');
    if (missing) throw new Error(`it has no "${missing}"`);
    return stored;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    if (code === 'EACCES') {
      throw new Error(`${dir} belongs to another user. Run this as that user, or pass --data DIR.`, { cause });
    }
    // A parser's message quotes the file, which holds credentials.
    const reason = cause instanceof SyntaxError ? 'it is not JSON' : message;
    throw new Error(`${file} is damaged: ${reason}. Restore it from a backup, or pass --data DIR.`, { cause });
  }
}

export function databaseUrl({ postgres_password, postgres_port }: Stored): string {
  // The mode is explicit so that a PGSSLMODE meant for another database has no effect.
  return `postgres://${OWN_USER}:${postgres_password}@${LOOPBACK}:${postgres_port}/${OWN_USER}?sslmode=disable`;
}

export function natsUrl({ nats_password, nats_port }: Stored): string {
  return `nats://${OWN_USER}:${nats_password}@${LOOPBACK}:${nats_port}`;
}

export function feedUser({ feed_password, nats_port }: Stored): LocalInstallation['nats'] {
  return { url: `nats://${LOOPBACK}:${nats_port}`, user: FEED_USER, password: feed_password };
}
