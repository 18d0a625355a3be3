import { pipeline } from 'node:stream/promises';
import type { Client } from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import type { QueryRunner } from 'typeorm';
import { Refusal, type StreamKind } from '#libs/contracts';
import { appliedMigrations, fromDriver, MIGRATION_LOCK, sqlOn, unknownMigration, type Sql } from '#libs/event-log';
import { MIGRATIONS } from '#migrations';
import { emptyTables, refuseUnlessEmpty } from './empty';
import { BackupReader, BadBackup, type Header, type Part, type Table } from './format';
import { settle, type Settled } from './settle';
import { nameOf, READ_MODELS, SESSION_SETTINGS, tablesIn, withColumns } from './tables';

export interface Restored extends Settled {
  taken_at: string;
  events: number;
  /** The tables of the backup that are not Midwatch's. */
  left_out: string[];
}

interface Restore {
  url: string;
  file: string;
  kinds: readonly StreamKind<unknown>[];
  /** The last step before the commit. If it throws, nothing is restored. */
  beforeCommit?(): void;
}

export function refuseNewer(file: string, { migrations, midwatch }: Header): void {
  if (unknownMigration(migrations) === undefined) return;
  throw new BadBackup(`${file} has the schema of a newer Midwatch (${midwatch}). Restore it with that or a later one.`);
}

/**
 * Fills an empty database, in one transaction: the schema as it was when the backup was taken, the rows, the migrations
 * since then, and an end to whatever was under way.
 */
export async function restoreBackup(request: Restore): Promise<Restored> {
  const { DataSource } = await import('typeorm');
  const source = new DataSource({
    ...{ type: 'postgres', url: request.url, migrations: MIGRATIONS, installExtensions: false },
    ...{ applicationName: 'midwatch restore', connectTimeoutMS: 5000, poolErrorHandler: () => undefined },
  });
  await source.initialize().catch((error: unknown) => Promise.reject(fromDriver(error)));
  try {
    return await BackupReader.use(request.file, async (header, parts) => {
      refuseNewer(request.file, header);
      const runner = source.createQueryRunner();
      await runner.startTransaction();
      const restored = await fill(runner, header, parts, request.kinds);
      request.beforeCommit?.();
      await runner.commitTransaction();
      return restored;
    });
  } finally {
    // This rolls back what was not committed.
    await source.destroy();
  }
}

async function fill(
  runner: QueryRunner,
  header: Header,
  parts: AsyncGenerator<Part>,
  kinds: Restore['kinds'],
): Promise<Restored> {
  const client = (await runner.connect()) as Client;
  const sql = sqlOn(client);
  await sql.query(`${SESSION_SETTINGS}; select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
  const applied = await appliedMigrations(sql);
  await refuseUnlessEmpty(sql, applied.length > 0);
  if (applied.some((name) => !header.migrations.includes(name))) {
    const message = 'This installation has a newer schema than the backup. Restore into a new data folder or database.';
    throw new Refusal('conflict', message);
  }

  await migrate(runner, (name) => header.migrations.includes(name));
  const left_out = await load(client, sql, parts);
  await migrate(runner, () => true);
  await sql.query(`analyze ${(await tablesIn(sql)).map(nameOf).join()}`);
  const { taken_at, position: events } = header;
  return { taken_at, events, ...(await settle(sql, kinds, taken_at)), left_out };
}

async function migrate(runner: QueryRunner, isWanted: (name: string) => boolean): Promise<void> {
  const { MigrationExecutor } = await import('typeorm');
  const executor = new MigrationExecutor(runner.dataSource, runner);
  for (const migration of await executor.getPendingMigrations())
    if (isWanted(migration.name)) await executor.executeMigration(migration);
}

/** Gives the names of the tables that this database has no place for. */
async function load(client: Client, sql: Sql, parts: AsyncGenerator<Part>): Promise<string[]> {
  const unfilled = new Map((await tablesIn(sql)).map((table) => [nameOf(table), table]));
  await emptyTables(sql);

  const leftOut: string[] = [];
  let next = await parts.next();
  async function* rows(): AsyncGenerator<Buffer> {
    for (next = await parts.next(); Buffer.isBuffer(next.value); next = await parts.next()) yield next.value;
  }
  while (!next.done) {
    const table = next.value as Table;
    if (unfilled.delete(nameOf(table))) {
      await pipeline(rows(), client.query(copyFrom(`copy ${withColumns(table)} from stdin (freeze)`)));
    } else {
      leftOut.push(table.table);
      for (const skipped = rows(); !(await skipped.next()).done;);
    }
  }

  // Some read model had been dropped when the backup was taken, so the projector starts over.
  if ([...unfilled.values()].some(({ schema }) => schema === READ_MODELS)) {
    const models = (await tablesIn(sql)).filter(({ schema }) => schema === READ_MODELS);
    await sql.query(`truncate ${models.map(nameOf).join()}; delete from cursors where service = 'projector'`);
  }
  return leftOut;
}
