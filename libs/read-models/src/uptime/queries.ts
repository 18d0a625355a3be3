import { In } from 'typeorm';
import {
  INSTALLATION,
  type Latency,
  type LatencyHour,
  type LoggedEvent,
  type MonitorState,
  type Uptime,
  type UptimePeriod,
  type UptimeSummary,
} from '#libs/contracts';
import { BLOCK, LIVE_SCHEMA } from '../projection';
import type { ReadModels } from '../queries';
import { chartOf, latency, latencyIds, withBatch } from './latency';
import { BLANK_LEDGER, daysOf, sharesOf, type Ledger } from './ledger';
import { listings, type Listing } from './listings';
import { idOf, uptime, type SubjectKind, type UptimeRow } from './uptime';

/** What the status page shows of one monitor or runner. It holds no URL and no error. */
export interface PublicEntry extends Listing {
  state: MonitorState | 'paused';
  uptime: Uptime;
}

interface Found {
  id: string;
  body: UptimeRow;
  first_run_at: Date | null;
  downtime: Ledger | null;
}

const COLUMNS = `uptime.id, uptime.body,
  (select event.time from ${LIVE_SCHEMA}.runs run join events event using (position)
   where uptime.id like 'runner/%' and run.subject = split_part(uptime.id, '/', 2)
   order by run.position limit 1) as first_run_at,
  (select own.body -> 'ledger' from ${LIVE_SCHEMA}.uptime own
   where uptime.id like 'runner/%' and own.id = '${INSTALLATION}') as downtime`;

function uptimeFrom({ id, body, first_run_at, downtime }: Found, now: number): Uptime {
  const unwatched = body.saved_at
    ? {
        savedAt: Date.parse(body.saved_at),
        firstRunAt: first_run_at?.getTime() ?? now,
        downtime: downtime ?? BLANK_LEDGER,
      }
    : undefined;
  return {
    name: id.slice(id.indexOf('/') + 1),
    ...sharesOf(body.ledger, now, unwatched),
    days: daysOf(body.ledger, now, unwatched),
    incidents: body.episodes.map(({ started_at, ended_at }) => ({ started_at, ended_at })),
  };
}

function stateOf({ body: { paused, ledger }, first_run_at }: Found, kind: SubjectKind): PublicEntry['state'] {
  if (paused) return 'paused';
  return kind === 'runner' && ledger.state === 'healthy' && !first_run_at ? 'unknown' : ledger.state;
}

export async function findUptime(
  models: ReadModels,
  kind: SubjectKind,
  name: string,
  now: number,
): Promise<Uptime | undefined> {
  const [found] = await models.read(uptime, (table) =>
    table.query<Found[]>(`select ${COLUMNS} from ${LIVE_SCHEMA}.uptime where id = $1`, [idOf(kind, name)]),
  );
  return found && uptimeFrom(found, now);
}

/** By name. A name that no monitor has is left out. */
export async function monitorUptimes(models: ReadModels, names: string[], now: number): Promise<UptimeSummary[]> {
  const where = { id: In(names.map((name) => idOf('monitor', name))) };
  const rows = await models.read(uptime, (table) => table.find({ where, order: { id: 'ASC' } }));
  return rows.map(({ subject, body }) => ({ name: subject, ...sharesOf(body.ledger, now) }));
}

export async function monitorLatency(
  models: ReadModels,
  name: string,
  period: UptimePeriod,
  now: number,
): Promise<Latency> {
  // One statement, so that a block which fills meanwhile is counted once.
  const rows = await models.read(latency, (table) =>
    table.query<{ hour: LatencyHour | null; batch: LoggedEvent<'attempts.recorded'> }[]>(
      `select body as hour, null as batch from ${LIVE_SCHEMA}.latency where id = any ($1)
       union all
       select null, (select json_build_object('type', type, 'time', time, 'data', data) from events
                     where position = batches.position)
       from ${LIVE_SCHEMA}.batches
       where position > (select position - position % ${BLOCK} from cursors where service = 'projector')
         and strpos(body::text, $2) > 0`,
      [latencyIds(name, period, now), JSON.stringify(name)],
    ),
  );
  return chartOf(
    rows.map(({ hour, batch }) => hour ?? withBatch(null, batch, name)),
    period,
    now,
  );
}

/** Up to `limit` of them, those in trouble first, and how many there are in all. */
export async function publicEntries(
  models: ReadModels,
  limit: number,
  now: number,
): Promise<{ entries: PublicEntry[]; total: number }> {
  const rows = await models.read(listings, (table) =>
    table.query<(Found & { listing: Listing; total: number })[]>(
      `select ${COLUMNS}, listing.body as listing, (count(*) over ())::integer as total
       from ${LIVE_SCHEMA}.listings listing join ${LIVE_SCHEMA}.uptime using (id)
       order by array_position(array['failing', 'degraded'], uptime.body -> 'ledger' ->> 'state'),
                lower(listing.body ->> 'title'), id
       limit $1`,
      [limit],
    ),
  );
  const entries = rows.map((row) => ({
    ...row.listing,
    state: stateOf(row, row.listing.kind),
    uptime: uptimeFrom(row, now),
  }));
  return { entries, total: rows[0]?.total ?? 0 };
}
