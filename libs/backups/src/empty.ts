import { Refusal } from '#libs/contracts';
import { APPLICATION, type Sql } from '#libs/event-log';
import { nameOf, READ_MODELS, tablesIn } from './tables';

/** What an installation records with nobody using it. Anything that a person does begins with another event. */
const HOUSEKEEPING = '^(prober\\.(enrolled|missed)$|(downtime|checks|digest|notice|incident|heartbeat)\\.)';

/** The tables that have rows in an installation that nobody has used. */
const SELF_FILLED = ['events', 'streams', 'cursors', 'matcher_cursor', 'contacts', 'sessions'];

/** Refuses a database in which anything would be lost, or that a service is using. */
export async function refuseUnlessEmpty(sql: Sql, isMigrated: boolean): Promise<void> {
  if (isMigrated) {
    const [used] = await sql.query<{ type: string }>('select type from events where type !~ $1 limit 1', [
      HOUSEKEEPING,
    ]);
    if (used) throw notEmpty(`its log has a ${used.type}`);
  }
  for (const table of await tablesIn(sql)) {
    if (isMigrated && (table.schema === READ_MODELS || SELF_FILLED.includes(table.table))) continue;
    const rows = await sql.query(`select 1 from ${nameOf(table)} limit 1`);
    if (rows.length > 0) throw notEmpty(`the table ${nameOf(table)} has rows`);
  }
  // They would go on with the states and the secret that they have.
  const services = await sql.query(
    'select 1 from pg_stat_activity where datname = current_database() and application_name = $1',
    [APPLICATION],
  );
  if (services.length > 0)
    throw new Refusal('conflict', 'Midwatch is running on this database. Stop every service, and restore again.');
}

function notEmpty(why: string): Refusal {
  const next = 'Restore into a new data folder (--data DIR) or a new database.';
  return new Refusal('conflict', `This installation is not empty: ${why}. ${next}`);
}

/** Clears what a migration has seeded, and an unused installation's housekeeping. The log is unguarded only meanwhile. */
export async function emptyTables(sql: Sql): Promise<void> {
  const guards = await sql.query<{ name: string }>(
    "select quote_ident(tgname) as name from pg_trigger where tgrelid = 'events'::regclass and tgenabled = 'A'",
  );
  const set = (how: string): string => guards.map(({ name }) => `alter table events ${how} trigger ${name};`).join('');
  await sql.query(`${set('disable')} truncate ${(await tablesIn(sql)).map(nameOf).join()}; ${set('enable always')}`);
}
