// An attempt's lease. The append grants and releases it. Renewal and expiry lock the same row, and both use the
// database's clock.
import type { LeasedProgress, StreamKind } from '#libs/contracts';
import type { Sql } from './database';
import { streamName } from './streams';

export interface Lease {
  id: string;
  attempt: number;
  progress: LeasedProgress | null;
}

const LEASE = 'substr(stream, length($1) + 2) as id, attempt, progress';

/** Extends each lease that has not been declared expired, and returns the ids of those. */
export async function renewLeases(
  sql: Sql,
  kind: StreamKind<unknown>,
  leases: Lease[],
  ms: number,
): Promise<Set<string>> {
  const renewed = await sql.query<{ id: string }>(
    `update leases l set expires_at = clock_timestamp() + $3 * interval '1 ms', progress = r.progress
     from json_to_recordset($2) as r (id text, attempt integer, progress json)
     where l.stream = $1 || '/' || r.id and l.attempt = r.attempt and not l.expired
     returning r.id`,
    [kind.name, JSON.stringify(leases), ms],
  );
  return new Set(renewed.map(({ id }) => id));
}

/** Marks the leases that ran out, so that none can be renewed, and returns them until their attempts are ended. */
export function expireLeases(sql: Sql, kind: StreamKind<unknown>): Promise<Lease[]> {
  // Just after a restart, executors get a moment to hand in the results that they were holding.
  return sql.query<Lease>({
    name: 'expire leases',
    text: `update leases set expired = true
           where stream in (select stream from leases where expires_at < now() for update skip locked)
             and now() > pg_postmaster_start_time() + interval '3 s'
           returning ${LEASE}`,
    values: [kind.name],
  });
}

export async function leaseOf(sql: Sql, kind: StreamKind<unknown>, id: string): Promise<Lease | undefined> {
  const [lease] = await sql.query<Lease>(`select ${LEASE} from leases where stream = $2`, [
    kind.name,
    streamName(kind, id),
  ]);
  return lease;
}
