import { statSync } from 'node:fs';
import { to as copyTo } from 'pg-copy-streams';
import { messageOf, Refusal } from '#libs/contracts';
import { appliedMigrations, fromDriver, headOf, MIGRATION_LOCK, openSession, type Session } from '#libs/event-log';
import { version } from '#libs/platform';
import { SecretStore } from '#libs/secrets';
import {
  encode,
  FORMAT,
  FORMAT_VERSION,
  readHeader,
  type Credentials,
  type Header,
  type Part,
  type Table,
} from './format';
import { nameOf, SESSION_SETTINGS, tablesIn, withColumns } from './tables';
import { writeWhole } from './whole-file';

export interface Taken {
  file: string;
  taken_at: string;
  events: number;
  bytes: number;
}

/** Writes the database as it stands at one moment. It holds up no reader or writer, and migrates nothing. */
export async function takeBackup(
  url: string,
  credentials: Credentials,
  file: string,
  signal?: AbortSignal,
): Promise<Taken> {
  await refuseToOverwrite(file);
  const session = await openSession(url, 'midwatch backup');
  try {
    await session.query(`${SESSION_SETTINGS}; select pg_advisory_lock_shared(${MIGRATION_LOCK})`);
    const migrations = await appliedMigrations(session);
    if (migrations.length === 0) throw new Refusal('not_found', 'This database holds no Midwatch installation.');
    const tables = await tablesIn(session);
    // The locks come before the first query fixes the moment, or a replay could swap a table in after it.
    await session.query(
      `begin isolation level repeatable read, read only; lock ${tables.map(nameOf).join()} in access share mode`,
    );
    const [position, taken_at] = [await headOf(session), new Date().toISOString()];
    // With the wrong secret, the backup would look fine until the day that it is needed.
    await new SecretStore(session, credentials.secret).values();

    const header: Header = {
      format: FORMAT,
      version: FORMAT_VERSION,
      midwatch: version(),
      taken_at,
      position,
      migrations,
      credentials,
    };
    await writeWhole(file, encode(header, partsOf(session, tables)), signal).catch((error: NodeJS.ErrnoException) => {
      if (!error.syscall) throw error;
      throw new Error(`Cannot write ${file}: ${messageOf(error)}. Name a folder that you can write and that has room.`);
    });
    return { file, taken_at, events: position, bytes: statSync(file).size };
  } finally {
    session.end();
  }
}

async function* partsOf({ client }: Session, tables: Table[]): AsyncGenerator<Part> {
  for (const table of tables) {
    yield table;
    try {
      for await (const rows of client.query(copyTo(`copy ${withColumns(table)} to stdout`))) yield rows as Buffer;
    } catch (error) {
      throw fromDriver(error);
    }
  }
}

/** An older backup is replaced, so that a nightly job can keep one name. */
async function refuseToOverwrite(file: string): Promise<void> {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found) return;
  if (found.isFile() && (found.size === 0 || (await readHeader(file).catch(() => undefined)))) return;
  throw new Refusal('conflict', `${file} is there already, and is not a backup. Name another file.`);
}
