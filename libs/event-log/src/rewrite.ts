import type { Sql } from './database';

/** The payload of the notification after which no process may trust the events that it has cached. */
export const REWRITTEN = 'rewritten';

/**
 * The one way past the log's append-only triggers, for the length of `work`. Both reasons may update an event, only
 * retention may delete one, and neither may change a position or a time. It must be called inside a transaction, and
 * does not take the log's lock.
 */
export async function rewriteLog<T>(sql: Sql, reason: 'erasure' | 'retention', work: () => Promise<T>): Promise<T> {
  await sql.query('select unseal_log($1)', [reason]);
  const result = await work();
  await sql.query("select set_config('midwatch.unsealed', '', true), pg_notify('midwatch_events', $1)", [REWRITTEN]);
  return result;
}
