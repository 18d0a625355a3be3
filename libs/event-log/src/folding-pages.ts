import type { LoggedEvent } from '#libs/contracts';
import type { Sql } from './database';
import { PAGE, parseEvent, withTombstones } from './events';

/** A page ends at a multiple of this, unless its bytes end it first. */
const PAGE_EVENTS = 4096;

/** Each has an item for each event, between commas. No type, subject or trace holds one. */
type Columns = Record<'positions' | 'times' | 'types' | 'subjects' | 'traces' | 'data', string | null> & {
  imported: number[] | null;
};

/** The next events, for a fold of the whole log. They come as columns, which cost both sides half as much as rows. */
export async function pageToFold(sql: Sql, position: number, through: number): Promise<LoggedEvent[]> {
  const end = Math.min(position + PAGE_EVENTS - (position % PAGE_EVENTS), through);
  const [columns] = await sql.query<Columns>({
    name: 'page to fold',
    text: `select string_agg(position::text, ',') as positions,
                  string_agg((date_part('epoch', time) * 1000)::bigint::text, ',') as times,
                  string_agg(type, ',') as types, string_agg(subject, ',') as subjects,
                  string_agg(traceparent, ',') as traces, string_agg(data::text, ',') as data,
                  json_agg(position) filter (where imported) as imported
           from (select * from ${PAGE} order by position) page`,
    values: [position, end],
  });
  if (!columns?.positions) throw new Error(`The log has no event after position ${position}.`);
  return withTombstones(eventsIn(columns), position, end, parseEvent);
}

function eventsIn(columns: Columns): LoggedEvent[] {
  const parsed = <Item>(items: string | null): Item[] => JSON.parse(`[${items}]`) as Item[];
  const [times, data] = [parsed<number>(columns.times), parsed<unknown>(columns.data)];
  const [subjects, traces] = [columns.subjects, columns.traces].map((items) => items?.split(','));
  const types = interned(columns.types?.split(',') ?? []);
  const imported = new Set(columns.imported);
  let time = '';
  return parsed<number>(columns.positions).map((position, row) => {
    // The events of one commit share their time.
    if (times[row] !== times[row - 1]) time = new Date(times[row] as number).toISOString();
    return {
      position,
      time,
      type: types[row],
      subject: subjects?.[row],
      traceparent: traces?.[row],
      imported: imported.has(position) || undefined,
      data: data[row],
    } as LoggedEvent;
  });
}

/** V8 keeps one copy of each key, and a `switch` compares such strings by address. Every fold has one on the type. */
function interned(texts: string[]): string[] {
  const keys = new Map([...new Set(texts)].map((text) => [text, Object.keys({ [text]: true })[0]]));
  return texts.map((text) => keys.get(text) as string);
}
