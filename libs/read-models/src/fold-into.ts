import type { LoggedEvent } from '#libs/contracts';
import { lines, textArray, type Sql } from '#libs/event-log';
import type { Projection, Row } from './projection';

/** Applies a batch of events to a projection's table in `schema`, writing each row once. */
export async function foldInto<Body>(
  sql: Sql,
  schema: string,
  projection: Projection<Body>,
  events: LoggedEvent[],
): Promise<void> {
  const steps = events.flatMap((event) => projection.idsOf(event).map((id) => ({ id, event })));
  if (steps.length === 0) return;
  const table = `${schema}.${projection.name}`;

  // The lateral lookup keeps to the index, whatever the planner thinks of a table that is still growing.
  const stored = await sql.query<Row<Body>>(
    `select found.* from unnest(${textArray(1)}) as wanted (id),
       lateral (select * from ${table} where id = wanted.id limit 1) found`,
    [lines([...new Set(steps.map(({ id }) => id))])],
  );
  const rows = new Map<string, Row<Body | null>>(stored.map((row) => [row.id, row]));
  for (const { id, event } of steps) {
    const row = rows.get(id);
    if (row && row.body !== null) row.body = projection.evolve(row.body, event, id);
    else
      rows.set(id, { id, subject: event.subject, position: event.position, body: projection.evolve(null, event, id) });
  }

  const all = [...rows.values()];
  const kept = all.filter(({ body }) => body !== null);
  const gone = all.filter(({ body }) => body === null);
  if (gone.length > 0) await sql.query(`delete from ${table} where id = any ($1)`, [gone.map(({ id }) => id)]);
  await sql.query(
    `insert into ${table} (id, subject, position, body)
     select * from unnest(${textArray(1)}, ${textArray(2)}, ${textArray(3, 'bigint')}, ${textArray(4, 'json')})
     on conflict (id) do update set position = excluded.position, body = excluded.body`,
    [
      lines(kept.map(({ id }) => id)),
      lines(kept.map(({ subject }) => subject)),
      lines(kept.map(({ position }) => position)),
      lines(kept.map(({ body }) => JSON.stringify(body))),
    ],
  );
}
