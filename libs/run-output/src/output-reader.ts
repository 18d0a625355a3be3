import type { RunOutput } from '#libs/contracts';
import type { Sql } from '#libs/event-log';

const PAGE_CHUNKS = 1000;
const PAGE_CHARS = 1024 * 1024;

/** The output that follows a cursor, with a line in place of whatever the cap left out. */
export async function readOutput(sql: Sql, runId: string, cursor = '1-0'): Promise<Omit<RunOutput, 'ended'>> {
  let [attempt = 1, offset = 0] = cursor.split('-').map(Number);
  const chunks = await sql.query<{ attempt: number; start: number; until: number; text: string; chars: number }>(
    `select * from (
       select attempt, start, until, text, sum(until - start) over (order by attempt, start)::bigint as chars
       from run_output where run_id = $1 and (attempt, start) >= ($2, $3) order by attempt, start limit ${PAGE_CHUNKS}
     ) page where chars - (until - start) < ${PAGE_CHARS} order by attempt, start`,
    [runId, attempt, offset],
  );
  let text = '';
  for (const chunk of chunks) {
    if (chunk.attempt !== attempt) {
      text += `\n[midwatch: attempt ${chunk.attempt}]\n`;
      offset = 0;
    }
    if (chunk.start > offset) text += `\n[midwatch: ${chunk.start - offset} characters left out]\n`;
    text += chunk.text;
    attempt = chunk.attempt;
    offset = chunk.until;
  }
  const more = chunks.length === PAGE_CHUNKS || (chunks.at(-1)?.chars ?? 0) >= PAGE_CHARS;
  return { text, cursor: `${attempt}-${offset}`, more };
}
