import { INSTALLATION, type EventType, type LoggedEvent } from '#libs/contracts';
import { eventsAt, lines, textArray, type Sql } from '#libs/event-log';
import { BLOCK, type Projection, type Row } from './projection';

/** Applies a batch of events to a projection's table in `schema`, writing each row once. */
export async function foldInto<Body>(
  sql: Sql,
  schema: string,
  projection: Projection<Body>,
  events: LoggedEvent[],
): Promise<void> {
  const type = projection.inBlocksOf;
  if (type === undefined) return apply(sql, schema, projection, events);
  await applyBlocks(sql, schema, projection, events, type);
  await apply(
    sql,
    schema,
    projection,
    events.filter((event) => event.type !== type),
  );
}

async function applyBlocks<Body>(
  sql: Sql,
  schema: string,
  projection: Projection<Body>,
  events: LoggedEvent[],
  type: EventType,
): Promise<void> {
  const ends = events.filter(({ position }) => position % BLOCK === 0).map(({ position }) => position);
  if (ends.length === 0) return;
  if ((events[0] as LoggedEvent).position % BLOCK === 1 && !events.some((event) => event.type === type)) return;
  // One query passes over the blocks that have none, however many a flood of other events fills.
  const blocks = await sql.query<{ positions: number[] }>(
    `select json_agg(position order by position) as positions from events
     where position > $1 and position <= $2 and type = $3 group by (position - 1) / ${BLOCK} order by min(position)`,
    [(ends[0] as number) - BLOCK, ends.at(-1), type],
  );
  for (const { positions } of blocks) await apply(sql, schema, projection, await eventsAt(sql, positions));
}

async function apply<Body>(
  sql: Sql,
  schema: string,
  projection: Projection<Body>,
  events: LoggedEvent[],
): Promise<void> {
  const eventsOf = new Map<string, LoggedEvent[]>();
  for (const event of events)
    for (const id of projection.idsOf(event)) if (!eventsOf.get(id)?.push(event)) eventsOf.set(id, [event]);
  if (eventsOf.size === 0) return;
  const table = `${schema}.${projection.name}`;

  const ids = [...eventsOf.keys()];
  const stored = await find<Body>(sql, table, projection.mayBeStored ? ids.filter(projection.mayBeStored) : ids);
  const found = new Map(stored.map((row) => [row.id, row]));
  const created: Row<Body | null>[] = [];
  for (const [id, steps] of eventsOf) {
    let row: { body: Body | null } | undefined = found.get(id);
    for (const event of steps) {
      if (row && row.body !== null) {
        row.body = projection.evolve(row.body, event, id);
      } else {
        const { subject, position } = projection.anonymous ? { subject: INSTALLATION, position: 0 } : event;
        const made = { id, subject, position, body: projection.evolve(null, event, id) };
        created.push((row = made));
      }
    }
  }

  const hasBody = ({ body }: { body: Body | null }): boolean => body !== null;
  await remove(
    sql,
    table,
    stored.filter((row) => !hasBody(row)),
  );
  await update(sql, table, stored.filter(hasBody));
  await insert(sql, table, created.filter(hasBody));
}

async function find<Body>(
  sql: Sql,
  table: string,
  ids: string[],
): Promise<{ id: string; place: string; body: Body | null }[]> {
  if (ids.length === 0) return [];
  // The lateral lookup keeps to the index, whatever the planner thinks of a table that is still growing.
  return sql.query(
    `select found.* from unnest(${textArray(1)}) as wanted (id),
       lateral (select id, ctid as place, body from ${table} where id = wanted.id limit 1) found`,
    [lines(ids)],
  );
}

async function remove(sql: Sql, table: string, rows: { id: string }[]): Promise<void> {
  if (rows.length > 0) await sql.query(`delete from ${table} where id = any ($1)`, [rows.map(({ id }) => id)]);
}

/** Only one writer at a time has a table, so each row is still in the place where it was read. */
async function update(sql: Sql, table: string, rows: { place: string; body: unknown }[]): Promise<void> {
  if (rows.length === 0) return;
  await sql.query(
    `update ${table} stored set body = changed.body
     from (select unnest(${textArray(1, 'tid')}) as place, unnest(${textArray(2, 'json')}) as body) changed
     where stored.ctid = changed.place`,
    [lines(rows.map(({ place }) => place)), lines(rows.map(({ body }) => JSON.stringify(body)))],
  );
}

async function insert(sql: Sql, table: string, rows: Row<unknown>[]): Promise<void> {
  if (rows.length === 0) return;
  await sql.query(
    `insert into ${table} (id, subject, position, body)
     select unnest(${textArray(1)}), unnest(${textArray(2)}), unnest(${textArray(3, 'bigint')}), unnest(${textArray(4, 'json')})`,
    [
      lines(rows.map(({ id }) => id)),
      lines(rows.map(({ subject }) => subject)),
      lines(rows.map(({ position }) => position)),
      lines(rows.map(({ body }) => JSON.stringify(body))),
    ],
  );
}
