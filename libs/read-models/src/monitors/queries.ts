import type { LoggedEvent, Monitor, MonitorsQuery, Page, SlotGrid } from '#libs/contracts';
import { arrivalSpans, attemptsIn, gridOf } from '#libs/monitors';
import { LIVE_SCHEMA } from '../projection';
import type { ReadModels } from '../queries';
import { batches, monitors } from './monitors';

/** By name. Without a limit, all of them. */
export async function listMonitors(models: ReadModels, query: MonitorsQuery = {}): Promise<Page<Monitor>> {
  const { cursor = '', limit, state, search } = query;
  const rows = await models.read(monitors, (table) =>
    table.query<{ body: Monitor }[]>(
      `select body from ${LIVE_SCHEMA}.monitors
       where id > $1 and ($2::text is null or body ->> 'state' = $2)
         and ($3::text is null or strpos(id, lower($3)) > 0 or strpos(lower(body ->> 'title'), lower($3)) > 0)
       order by id limit $4`,
      [cursor, state, search, limit && limit + 1],
    ),
  );
  const items = rows.slice(0, limit).map(({ body }) => body);
  return { items, next_cursor: rows.length > items.length ? (items.at(-1) as Monitor).name : null };
}

export function findMonitor(models: ReadModels, name: string): Promise<Monitor | undefined> {
  return models.read(monitors, async (table) => (await table.findOneBy({ id: name }))?.body);
}

/** It reads only the batches that arrived inside the slots' windows, so a long history does not slow it. */
export async function slotGrid(models: ReadModels, monitor: Monitor, count: number, now: number): Promise<SlotGrid> {
  const through = monitor.paused ? Date.parse(monitor.since) : now;
  const spans = arrivalSpans(monitor, count, through);
  const events = await models.read(batches, (table) =>
    table.query<LoggedEvent[]>(
      `select event.* from unnest($1::text[], $2::text[]) as span (since, until),
         lateral (select position from ${LIVE_SCHEMA}.batches
                  where id >= since and id < until and strpos(body::text, $3) > 0 offset 0) batch,
         lateral (select type, data from events where position = batch.position limit 1) event`,
      [spans.map(({ from }) => from), spans.map(({ until }) => until), JSON.stringify(monitor.name)],
    ),
  );
  const attempts = events.flatMap((event) => attemptsIn(event, monitor.name));
  return gridOf(monitor, attempts, { count, through }, now);
}
