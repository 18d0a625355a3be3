import type { ServiceName } from '#libs/contracts';
import type { Sql } from './database';

/** The position through which a service has consumed the log. */
export async function cursorOf(sql: Sql, service: ServiceName): Promise<number> {
  const [row] = await sql.query<{ position: number }>('select position from cursors where service = $1', [service]);
  return row?.position ?? 0;
}

/** Reads a cursor, and keeps everyone else from moving it until the transaction ends. */
export async function lockCursor(sql: Sql, service: ServiceName): Promise<number> {
  const [row] = await sql.query<{ position: number }>({
    name: 'lock cursor',
    text: `insert into cursors values ($1, 0)
           on conflict (service) do update set position = cursors.position returning position`,
    values: [service],
  });
  return row?.position ?? 0;
}

/** It does not wait for the disk: a cursor that falls back in a crash only repeats events. */
export async function advanceCursor(sql: Sql, service: ServiceName, position: number): Promise<void> {
  await sql.query({
    name: 'advance cursor',
    text: `insert into cursors select $1, $2 from set_config('synchronous_commit', 'off', true)
           on conflict (service) do update set position = greatest(cursors.position, excluded.position)`,
    values: [service, position],
  });
}

/** The log's head, and how far behind it each service is. */
export async function lagsOf(sql: Sql): Promise<{ head: number; lags: Partial<Record<ServiceName, number>> }> {
  const [row] = await sql.query<{ head: number; lags: Record<string, number> | null }>(
    `select head, (select json_object_agg(service, head - position) from cursors) as lags
     from (select coalesce(max(position), 0) as head from events) log`,
  );
  return { head: row?.head ?? 0, lags: row?.lags ?? {} };
}
