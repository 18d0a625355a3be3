import {
  LIMITS,
  type Output,
  type OutputsQuery,
  type OutputSummary,
  type Page,
  type ReviewCounts,
} from '#libs/contracts';
import type { Sql } from '#libs/event-log';
import { evolveSummary, isOutputFact, outputIdsOf } from '#libs/outputs';
import { LIVE_SCHEMA, type Projection } from '../projection';

/** An output's body stays in the event at its row's position, so that a filter reads only small rows. */
export const outputRows: Projection<OutputSummary> = {
  name: 'outputs',
  initial: null,
  idsOf: outputIdsOf,
  evolve: (output, event) => (isOutputFact(event) ? evolveSummary(output, event) : output),
};

interface OutputFilter extends Pick<OutputsQuery, 'status' | 'target' | 'item_status' | 'runner' | 'run_id'> {
  limit: number;
  /** The `next_cursor` of the page before, as a number. */
  before?: number;
}

/** Outputs, newest first, as far as the projector has got. A page of large bodies ends early. */
export async function listOutputs(sql: Sql, { limit, before, runner, ...fields }: OutputFilter): Promise<Page<Output>> {
  const { status, target, item_status, run_id } = fields;
  const rows = await sql.query<{ position: number; summary: OutputSummary; body: string | null }>(
    `select position, summary, case when bytes - size < ${LIMITS.pageBytes} then data ->> 'body' end as body from (
       select page.*, data, size, sum(size) over (order by position desc) as bytes from (
         select position, body as summary from ${LIVE_SCHEMA}.outputs
         where position < $1 and ($2::text is null or subject = $2) and body::jsonb @> $3
         order by position desc limit $4
       ) page join events using (position)
     ) sized order by position desc`,
    [before ?? Number.MAX_SAFE_INTEGER, runner, JSON.stringify({ status, target, item_status, run_id }), limit + 1],
  );
  const items = rows.slice(0, limit).flatMap(({ summary, body }) => (body === null ? [] : { ...summary, body }));
  return { items, next_cursor: rows.length > items.length ? String(rows[items.length - 1]?.position) : null };
}

/** Every output that passes a filter, a page at a time. The items of a kept target are those that are `applied`. */
export async function* allOutputs(sql: Sql, filter: Omit<OutputFilter, 'limit' | 'before'>): AsyncGenerator<Output[]> {
  for (let before: number | undefined; ;) {
    const { items, next_cursor } = await listOutputs(sql, { ...filter, limit: LIMITS.pageItems, before });
    yield items;
    if (next_cursor === null) return;
    before = Number(next_cursor);
  }
}

export async function reviewCounts(sql: Sql): Promise<ReviewCounts> {
  const rows = await sql.query<{ status: string; count: number }>(
    `select body ->> 'status' as status, count(*)::integer from ${LIVE_SCHEMA}.outputs group by 1`,
  );
  const count = (status: string): number => rows.find((row) => row.status === status)?.count ?? 0;
  return { held: count('held'), failed: count('failed'), uncertain: count('uncertain') };
}
