import type { Overview, Run, RunInput } from '#libs/contracts';
import { monitors } from './monitors/monitors';
import { LIVE_SCHEMA } from './projection';
import { runs } from './projections';
import type { ReadModels } from './queries';

const RECENT = 20;

/** The last few of each runner, newest first. */
export async function recentRuns(models: ReadModels, runners: string[]): Promise<Run[]> {
  const rows = await models.read(runs, (table) =>
    table.query<{ body: number[] }[]>(
      `select run.body from unnest($1::text[]) as runner (name),
         lateral (select body from ${LIVE_SCHEMA}.runs where subject = runner.name order by position desc limit $2) run`,
      [runners, RECENT],
    ),
  );
  return models.runsAt(rows.map(({ body }) => body));
}

/** A run that an event started has that event's data as its input. */
export async function inputOf(models: ReadModels, runId: string): Promise<RunInput | undefined> {
  const [found] = await models.read(runs, (table) =>
    table.query<RunInput[]>(
      `select coalesce(cause.data, queued.data -> 'input') as input
       from ${LIVE_SCHEMA}.runs run join events queued using (position)
       left join events cause on queued.data ->> 'trigger' = 'event' and cause.position = (queued.data ->> 'event_position')::bigint
       where run.id = $1`,
      [runId],
    ),
  );
  return found;
}

/** The worst first. */
export async function troubledMonitors(
  models: ReadModels,
  limit: number,
): Promise<{ total: number; troubled: Overview['troubled_monitors'] }> {
  return models.read(monitors, async (table) => ({
    total: await table.count(),
    troubled: await table.query<Overview['troubled_monitors']>(
      `select id as name, body ->> 'state' as state, body ->> 'reason' as reason from ${LIVE_SCHEMA}.monitors
       where body ->> 'state' <> 'healthy' and body ->> 'paused' = 'false'
       order by array_position(array['failing', 'degraded'], body ->> 'state'), id limit $1`,
      [limit],
    ),
  }));
}
