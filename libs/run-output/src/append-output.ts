import type { Sql } from '#libs/event-log';

/** Adds text to a run that has no one writer, unless it has `mostChars` already. Any process may call it. */
export async function appendOutput(sql: Sql, runId: string, text: string, mostChars: number): Promise<void> {
  for (;;) {
    const [row] = await sql.query<{ done: boolean }>(
      `with stored as (select coalesce(max(until), 0) as chars from run_output where run_id = $1 and attempt = 1),
       added as (
         insert into run_output select $1, 1, chars, chars + $3, $2 from stored where chars < $4
         on conflict do nothing returning 1
       )
       select chars >= $4 or exists (select from added) as done from stored`,
      [runId, text, text.length, mostChars],
    );
    if (row?.done) return;
  }
}
