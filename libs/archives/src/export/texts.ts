// What runs printed, and their transcripts, which live beside the log.
import type { Sql } from '#libs/event-log';
import type { OutputRecord, StepRecord } from '../records';
import type { Scrubber } from './scrubber';

const PAGE_ROWS = 1000;
const PAGE_BYTES = 2 * 1024 * 1024;

/** A table's rows in the order of their key, in pages of a bounded size. */
async function* pagesOf<Row extends { run_id: string; attempt: number }>(
  sql: Sql,
  table: string,
  key: keyof Row & string,
  size: string,
): AsyncGenerator<Row[]> {
  const order = `run_id, attempt, ${key}`;
  for (let after: unknown[] = ['', 0, 0]; ;) {
    const page = await sql.query<Row>(
      `select * from (
         select *, sum(${size}) over (order by ${order}) - ${size} as before
         from (select * from ${table} where (${order}) > ($1, $2, $3) order by ${order} limit ${PAGE_ROWS}) next
       ) sized where before < ${PAGE_BYTES} order by ${order}`,
      after,
    );
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = [last.run_id, last.attempt, last[key]];
  }
}

/** Each chunk is scrubbed together with the one that follows it, since a secret may lie across the cut. */
export async function* outputRecords(sql: Sql, scrubber: Scrubber): AsyncGenerator<string[]> {
  // The offsets of the chunks must hold, so a mask is as long as its secret.
  const scrub = (text: string): string => scrubber.text(text, ({ length }) => '*'.repeat(length));
  const line = ({ run_id, attempt, start, until, text }: OutputRecord): string =>
    JSON.stringify({ kind: 'output', run_id, attempt, start, until, text });
  let held: OutputRecord | undefined;
  for await (const page of pagesOf<OutputRecord>(sql, 'run_output', 'start', 'octet_length(text)')) {
    const ready: string[] = [];
    for (const chunk of page) {
      const before = held?.run_id === chunk.run_id && held.attempt === chunk.attempt ? held : { text: '' };
      const both = scrub(before.text + chunk.text);
      chunk.text = both.slice(before.text.length);
      before.text = both.slice(0, before.text.length);
      if (held) ready.push(line(held));
      held = chunk;
    }
    yield ready;
  }
  if (held) yield [line(held)];
}

export async function* stepRecords(sql: Sql, scrubber: Scrubber): AsyncGenerator<string[]> {
  for await (const page of pagesOf<StepRecord>(sql, 'run_steps', 'step', 'chars')) {
    yield page.map(({ run_id, attempt, step, at, entry }) =>
      JSON.stringify({ kind: 'step', run_id, attempt, step, at, entry: scrubber.value(entry, '', false) }),
    );
  }
}
