import type { LoggedEvent, QueuedEvent, QueuePage, QueueQuery } from '#libs/contracts';
import type { Sql } from '#libs/event-log';
import { isCreation } from '#libs/outputs';
import { entryIdsOf, evolveEntry, type Entry } from '#libs/triggers';
import { LIVE_SCHEMA, type Projection } from '../projection';

/** The event that this one puts in the queue, whether or not any runner listens for it. */
function arrivalIn(event: LoggedEvent): Pick<Entry, 'position' | 'type'> | undefined {
  if (event.type === 'event.published') return { position: event.position - 1, type: event.data.type };
  return isCreation(event) ? { position: event.position, type: event.type } : undefined;
}

/** The events that started a run, came from another system or announced an item. The rest of the log has no row. */
export const queueRows: Projection<Entry> = {
  name: 'event_queue',
  initial: null,
  idsOf(event) {
    const arrival = arrivalIn(event);
    return arrival ? [String(arrival.position)] : entryIdsOf(event);
  },
  evolve(entry, event) {
    const arrival = arrivalIn(event);
    if (!arrival) return evolveEntry(entry, event);
    return { ...arrival, subject: event.subject, time: event.time, status: 'pending', runs: [], retries: 0, depth: 0 };
  },
};

export interface QueueFilter extends Pick<QueueQuery, 'status' | 'type'> {
  limit: number;
  before?: number;
  position?: number;
  /** How far the matcher had got before the read model was caught up with. */
  matched: number;
}

export async function matcherPosition(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ position: number }>('select position from matcher_cursor');
  return row?.position ?? 0;
}

/** Newest first. An event that the matcher passed without starting anything is done, with no record of that. */
export async function listQueue(sql: Sql, filter: QueueFilter): Promise<QueuePage> {
  const { status, type, limit, before = Number.MAX_SAFE_INTEGER, position, matched } = filter;
  const rows = await sql.query<{ place: number; body: Entry; status: QueuedEvent['status'] }>(
    `select * from (
       select position as place, id, body,
              case when body ->> 'status' = 'pending' and id::bigint <= $1 then 'done' else body ->> 'status' end as status
       from ${LIVE_SCHEMA}.event_queue
     ) queue
     where place < $2 and ($3::text is null or status = $3) and ($4::text is null or body ->> 'type' = $4)
       and ($5::text is null or id = $5)
     order by place desc limit $6`,
    [matched, before, status, type, position, limit + 1],
  );
  const items = rows.slice(0, limit).map(({ body: { depth, ...entry }, status }) => ({ ...entry, status }));
  return { items, next_cursor: rows.length > limit ? String(rows[limit - 1]?.place) : null };
}
