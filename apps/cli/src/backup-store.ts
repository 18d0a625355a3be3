// What `backup` and `restore` share: they reach the database itself, and never the API.
import { BadBackup } from '#libs/backups';
import type { Context } from '#libs/embedded';
import { Outage } from '#libs/event-log';
import { isRemote } from './connection';
import { EXIT, Failure } from './failure';
import type { Options } from './options';
import { note } from './output/streams';
import { forShell } from './output/text';

export const CONTEXT: Context = { env: process.env, say: note };

export interface Outside {
  url: string;
  secret: string;
}

/** The servers that `serve` would use. Undefined means a data folder. */
export function outsideServers(options: Options): Outside | undefined {
  const { DATABASE_URL: url, MIDWATCH_SECRET: secret, MIDWATCH_DATA: data } = process.env;
  if (options.data !== undefined) return undefined;
  if (url && secret && !data) return { url, secret };
  if (isRemote(options)) {
    throw new Failure(
      EXIT.usage,
      [
        '`backup` and `restore` need the database and its secret, which MIDWATCH_URL does not lead to.',
        'For `midwatch up`: run this on its machine, with --data DIR.',
        'For `midwatch serve`: set DATABASE_URL and MIDWATCH_SECRET as its services have them.',
      ].join('\n'),
    );
  }
  if (!url || data) return undefined;
  throw new Failure(
    EXIT.usage,
    `DATABASE_URL is set, and MIDWATCH_SECRET is not. Set it, or pass --data DIR for a local installation.\n${printSecretHint('FILE')}`,
  );
}

/** With no user or password. */
export function describeDatabase({ url }: Outside): string {
  const { host = '', pathname = '' } = URL.canParse(url) ? new URL(url) : {};
  return `the database of DATABASE_URL${host && `, ${host}${pathname}`}`;
}

export function printSecretHint(file: string): string {
  return `\`midwatch restore ${forShell(file)} --print-secret\` prints the one in a backup.`;
}

export function explained(error: unknown): unknown {
  if (error instanceof BadBackup) return new Failure(EXIT.invalid, error.message);
  return error instanceof Outage ? new Failure(EXIT.unreachable, `${error.message}\nNothing was changed.`) : error;
}
