import {
  CHECK_TRAITS,
  Refusal,
  type MonitorCounts,
  type MonitorLine,
  type MonitorLinePage,
  type MonitorLinesQuery,
  type MonitorStanding,
} from '#libs/contracts';
import { LIVE_SCHEMA } from '../projection';
import type { ReadModels } from '../queries';
import { monitors } from './monitors';

const WORST_FIRST: MonitorStanding[] = ['failing', 'degraded', 'unknown', 'healthy', 'paused'];

const TARGETS = Object.entries(CHECK_TRAITS).map(([type, { target }]) =>
  target.map((key) => `(definition #>> '{${type},${key}}')`).join(` || ':' || `),
);

// Each body is parsed once here. An operator for each field would parse it again each time.
const LINES = `
  select id as name, title, reason, since, case when paused then 'paused' else state end as standing,
         coalesce(${TARGETS.join(', ')}) as target
  from ${LIVE_SCHEMA}.monitors,
       json_to_record(body::json) as monitor (title text, reason text, since text, paused boolean, state text, definition jsonb)`;

/** The worst first, and then by name. A cursor is the last line's standing and name. */
export async function monitorLines(
  models: ReadModels,
  { standing, search, limit, cursor }: MonitorLinesQuery & { limit: number },
): Promise<MonitorLinePage> {
  const [, lastStanding, lastName = ''] = /^([a-z]+)-(.+)$/.exec(cursor ?? '') ?? [];
  const lastRank = WORST_FIRST.indexOf(lastStanding as MonitorStanding) + 1;
  if (cursor !== undefined && lastRank === 0) {
    throw new Refusal('invalid', 'That cursor is not one of this list. Pass its `next_cursor`.');
  }
  const rows = await models.read(monitors, (table) =>
    table.query<MonitorLine[]>(
      `select * from (${LINES}) line
       where (array_position($1::text[], standing), name) > ($2, $3) and ($4::text is null or standing = $4)
         and ($5::text is null or strpos(lower(concat_ws(' ', name, title, target)), lower($5)) > 0)
       order by array_position($1::text[], standing), name limit $6`,
      [WORST_FIRST, lastRank, lastName, standing, search, limit + 1],
    ),
  );
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), next_cursor: last ? `${last.standing}-${last.name}` : null };
}

export async function monitorCounts(models: ReadModels): Promise<MonitorCounts> {
  const rows = await models.read(monitors, (table) =>
    table.query<{ standing: MonitorStanding; count: number }[]>(
      `select standing, count(*)::integer from (${LINES}) line group by standing`,
    ),
  );
  const counts = WORST_FIRST.map((one) => [one, rows.find(({ standing }) => standing === one)?.count ?? 0]);
  return Object.fromEntries(counts) as MonitorCounts;
}
