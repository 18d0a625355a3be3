import { MIGRATIONS } from '#migrations';
import type { Sql } from './database';
import { fromDriver, Outage } from './outage';

/** Brings the schema up to date. The session's lock makes replicas that start together migrate once. */
export async function migrate(session: Sql, url: string): Promise<void> {
  await session.query("select pg_advisory_lock(hashtext('midwatch migrations'))");
  const applied = await appliedMigrations(session);
  const unknown = applied.find((name) => !MIGRATIONS.some((migration) => migration.name === name));
  if (unknown !== undefined) {
    throw new Outage(`The database was migrated by a newer Midwatch (${unknown}). Run that version or a later one.`);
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

async function appliedMigrations(sql: Sql): Promise<string[]> {
  const tables = await sql.query("select 1 where to_regclass('migrations') is not null");
  if (tables.length === 0) return [];
  return (await sql.query<{ name: string }>('select name from migrations')).map(({ name }) => name);
}
