import { MIGRATIONS } from '#migrations';
import type { Sql } from './database';
import { fromDriver, Outage } from './outage';

/** The key of the advisory lock that is held while the schema changes. */
export const MIGRATION_LOCK = "hashtext('midwatch migrations')";

/** A later version has migrated the database, and this one must not touch it. */
export class NewerSchema extends Outage {}

export function unknownMigration(applied: string[]): string | undefined {
  return applied.find((name) => !MIGRATIONS.some((migration) => migration.name === name));
}

export function pendingMigrations(applied: string[]): string[] {
  return MIGRATIONS.map(({ name }) => name).filter((name) => !applied.includes(name));
}

/** Brings the schema up to date. The session's lock makes replicas that start together migrate once. */
export async function migrate(session: Sql, url: string): Promise<void> {
  await session.query(`select pg_advisory_lock(${MIGRATION_LOCK})`);
  const applied = await appliedMigrations(session);
  const unknown = unknownMigration(applied);
  if (unknown !== undefined) {
    throw new NewerSchema(
      `The database was migrated by a newer Midwatch (${unknown}). Run that version or a later one, ` +
        'or restore the backup from before that upgrade into a new database.',
    );
  }
  if (applied.length === MIGRATIONS.length) return;

  // Loaded only now: most processes never need it, and it is heavy.
  const { DataSource } = await import('typeorm');
  const source = new DataSource({ type: 'postgres', url, migrations: MIGRATIONS });
  try {
    await source.initialize();
    await source.runMigrations({ transaction: 'all' });
  } catch (error) {
    throw fromDriver(error);
  } finally {
    if (source.isInitialized) await source.destroy();
  }
}

export async function appliedMigrations(sql: Sql): Promise<string[]> {
  const tables = await sql.query("select 1 where to_regclass('migrations') is not null");
  if (tables.length === 0) return [];
  return (await sql.query<{ name: string }>('select name from migrations order by id')).map(({ name }) => name);
}
