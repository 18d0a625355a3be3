// When each watcher last showed that it was at work. Like a lease's heartbeat, it is too frequent to be an event.
import type { Sql } from './database';

/** Records a contact now, by the database's clock, and returns the one before it. */
export async function recordContact(sql: Sql, name: string): Promise<Date | undefined> {
  const [row] = await sql.query<{ before: Date | null }>({
    name: 'record contact',
    text: `insert into contacts values ($1, now()) on conflict (name) do update set at = excluded.at
           returning (select at from contacts where name = $1) as before`,
    values: [name],
  });
  return row?.before ?? undefined;
}

export async function lastContact(sql: Sql, name: string): Promise<Date | undefined> {
  const [row] = await sql.query<{ at: Date }>('select at from contacts where name = $1', [name]);
  return row?.at;
}
