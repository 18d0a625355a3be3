import type { QueryArrayConfig } from 'pg';
import { INSTALLATION, type EventFilter, type EventType, type LoggedEvent } from '#libs/contracts';
import type { Sql } from './database';

/** An event with its data still as JSON text, which is all that the relay and the feed need. */
export interface StoredEvent {
  position: number;
  time: string;
  version: number;
  type: string;
  subject: string;
  traceparent: string;
  json: string;
  /** It came from an archive. It is history, and nothing may act on it. */
  imported?: true;
  /** Filled by `parseEvent`, so that the readers in one process parse it once between them. */
  parsed?: LoggedEvent;
}

interface EventPage {
  events: StoredEvent[];
  /** No later event was committed when it was read. */
  last: boolean;
}

const PAGE_EVENTS = 1000;
const PAGE_BYTES = 4 * 1024 * 1024;
const ENVELOPE = `position, to_char(time at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
  version, type, subject, traceparent, imported`;
const COLUMNS = `${ENVELOPE}, data::text`;

/**
 * The events after $1 and through $2, or through the first one past it where retention has emptied that. They end early
 * with the one that fills a page. A running sum costs as much as the rest of a read, so only such a page gets one.
 */
export const PAGE = `events where position > $1 and position <= case
  when (select sum(size) from events where position > $1 and position <= $2) >= ${PAGE_BYTES} then (
    select min(position) from (
      select position, sum(size) over (order by position) as bytes from events where position > $1 and position <= $2
    ) running where bytes >= ${PAGE_BYTES})
  else coalesce((select min(position) from events where position >= $2), $2) end`;

type Row = [number, string, number, string, string, string, boolean, string, number?];

function fromRow([position, time, version, type, subject, traceparent, imported, json]: Row): StoredEvent {
  return {
    position,
    time,
    version,
    type,
    subject,
    traceparent,
    json,
    imported: imported || undefined,
    parsed: undefined,
  };
}

function rows(sql: Sql, statement: Omit<QueryArrayConfig, 'rowMode'>): Promise<Row[]> {
  const config: QueryArrayConfig = { ...statement, rowMode: 'array' };
  return sql.query<Row>(config);
}

/** The next events in order, as a page that is bounded in count and in bytes. No position is missing in it. */
export async function eventsAfter(sql: Sql, position: number, through = Infinity): Promise<EventPage> {
  const end = Math.min(position + PAGE_EVENTS, through);
  const page = await rows(sql, {
    name: 'events after',
    text: `select ${COLUMNS}, size from ${PAGE} order by position`,
    values: [position, end],
  });
  const events = withTombstones(page.map(fromRow), position, end, (tombstone) => tombstone);
  const full =
    events.length === PAGE_EVENTS || page.reduce((bytes, row) => bytes + (row[8] as number), 0) >= PAGE_BYTES;
  return { events, last: !full };
}

/** Fills the positions that retention has emptied, each with the time of the next event. That may lie past `end`. */
export function withTombstones<Event extends Pick<StoredEvent, 'position' | 'time' | 'traceparent'>>(
  stored: Event[],
  after: number,
  end: number,
  convert: (tombstone: StoredEvent) => Event,
): Event[] {
  const last = stored.at(-1)?.position ?? after;
  if (last === after + stored.length && last <= end) return stored;
  const events: Event[] = [];
  for (const event of stored) {
    const { time, traceparent } = event;
    for (let position = after + events.length + 1; position < event.position && position <= end; position++)
      events.push(convert(fromRow([position, time, 1, 'event.erased', INSTALLATION, traceparent, false, '{}'])));
    if (event.position <= end) events.push(event);
  }
  return events;
}

export async function eventAt(sql: Sql, position: number): Promise<StoredEvent | undefined> {
  return (await eventsAfter(sql, position - 1, position)).events[0];
}

/** The events at some positions, in order. */
export async function eventsAt(sql: Sql, positions: number[]): Promise<LoggedEvent[]> {
  const found = await rows(sql, {
    text: `select ${COLUMNS} from events where position = any ($1) order by position`,
    values: [positions],
  });
  return found.map((row) => parseEvent(fromRow(row)));
}

/** The events at some positions. A large `input` is left out, since a list of runs never shows it. */
export async function eventsWithoutInput(sql: Sql, positions: number[]): Promise<Map<number, LoggedEvent>> {
  const found = await rows(sql, {
    text: `select ${ENVELOPE}, case when size > 2000 then (data::jsonb - 'input' - 'body')::text else data::text end
           from events where position = any ($1)`,
    values: [positions],
  });
  return new Map(found.map((row) => [row[0], parseEvent(fromRow(row))]));
}

/** The events that match, newest first. They end early, with the first one that takes them past `mostBytes`. */
export async function eventsBefore(
  sql: Sql,
  position: number,
  filter: EventFilter,
  limit: number,
  mostBytes = Number.MAX_SAFE_INTEGER,
): Promise<StoredEvent[]> {
  const types = filter.type?.split(',').map((type) => type.replaceAll('_', '\\_').replaceAll('*', '%'));
  const page = await rows(sql, {
    text: `select ${COLUMNS} from (
             select *, sum(size) over (order by position desc) as bytes from events
             where position < $1 and ($2::text[] is null or type like any ($2)) and ($3::text[] is null or subject = any ($3))
             order by position desc limit $4
           ) page where bytes - size <= $5::bigint order by position desc`,
    values: [position, types, filter.subject?.split(','), limit, mostBytes],
  });
  return page.map(fromRow);
}

export function parseEvent<Type extends EventType = EventType>(event: StoredEvent): LoggedEvent<Type> {
  const { position, time, type, subject, traceparent, imported, json } = event;
  event.parsed ??= {
    position,
    time,
    type,
    subject,
    traceparent,
    imported,
    data: JSON.parse(json) as unknown,
  } as LoggedEvent;
  return event.parsed as LoggedEvent<Type>;
}
