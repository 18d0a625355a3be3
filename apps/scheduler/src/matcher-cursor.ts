import type { Sql } from '#libs/event-log';

/** The position through which events have been matched. */
export async function matchedThrough(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ position: number }>('select position from matcher_cursor');
  return row?.position ?? 0;
}

/** It does not wait for the disk: a cursor that falls back in a crash only repeats events. */
export async function advanceMatcher(sql: Sql, position: number): Promise<void> {
  await sql.query(
    `update matcher_cursor set position = $1 from set_config('synchronous_commit', 'off', true) where position < $1`,
    [position],
  );
}
