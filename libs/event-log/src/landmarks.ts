// Where things are in the log, without reading its events.
import type { Sql } from './database';

export async function headOf(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ head: number | null }>({
    name: 'head',
    text: 'select max(position) as head from events',
  });
  return row?.head ?? 0;
}

/** The position just before the events that are both among the newest `count` and younger than `ageMs`. */
export async function startOfRecent(sql: Sql, count: number, ageMs: number): Promise<number> {
  const head = await headOf(sql);
  const [first] = await sql.query<{ position: number }>(
    'select position from events where position > $1 and time > $2 order by position limit 1',
    [head - count, new Date(Date.now() - ageMs)],
  );
  return first ? first.position - 1 : head;
}

/** The position just before the first event at or after a time, or else the head. Imports put times out of order. */
export async function positionBefore(sql: Sql, time: Date): Promise<number> {
  const [row] = await sql.query<{ position: number | null }>(
    `select coalesce((select min(position) - 1 from events where time >= $1), (select max(position) from events)) as position`,
    [time],
  );
  return row?.position ?? 0;
}

/** A runner's last success before a position. A dry run is none. */
export async function lastSuccess(
  sql: Sql,
  runner: string,
  position: number,
): Promise<{ time: Date; run_id: string } | undefined> {
  const [row] = await sql.query<{ time: Date; run_id: string }>(
    `select time, data ->> 'run_id' as run_id from events
     where type = 'runner.completed' and subject = $1 and position < $2
       and data ->> 'status' = 'succeeded' and data -> 'dry_run' is null
     order by position desc limit 1`,
    [runner, position],
  );
  return row;
}
