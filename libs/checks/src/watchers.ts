// What the watchers of the watchers agree on, and how they stand.
import type { HeartbeatState } from '#libs/contracts';
import { allStreams, lastContact, type Sql } from '#libs/event-log';
import { proberContact, proberStream } from '#libs/monitors';
import { wholeNumberVariable } from '#libs/platform';

const DAY_MS = 86_400_000;

/** Names among the contacts. */
export const TICK = 'tick';
export const HEARTBEAT = { set: 'heartbeat/set', sent: 'heartbeat/sent', acknowledged: 'heartbeat/acknowledged' };
export const HEARTBEAT_TIMEOUT_MS = 10_000;

export const proberStaleMs = (): number => wholeNumberVariable('MIDWATCH_PROBER_STALE_MS', 120_000, 100, DAY_MS);
export const tickStaleMs = (): number => wholeNumberVariable('MIDWATCH_TICK_STALE_MS', 120_000, 1000, DAY_MS);
export const heartbeatIntervalMs = (): number =>
  wholeNumberVariable('MIDWATCH_HEARTBEAT_INTERVAL_MS', 300_000, 100, DAY_MS);

interface ProberContact {
  prober_id: string;
  enrolled: boolean;
  contact: Date | undefined;
}

export async function proberContacts(sql: Sql): Promise<ProberContact[]> {
  const found: ProberContact[] = [];
  for await (const probers of allStreams(sql, proberStream)) {
    for (const { id, state } of probers) {
      const enrolled = state?.status === 'enrolled';
      found.push({
        prober_id: id,
        enrolled,
        contact: enrolled ? await lastContact(sql, proberContact(id)) : undefined,
      });
    }
  }
  return found;
}

/** Only the digest service knows the URL, so any other learns of it from the marks that it leaves. */
export async function heartbeatState(sql: Sql): Promise<HeartbeatState> {
  const rows = await sql.query<{ name: string; age: number }>(
    'select name, extract(epoch from now() - at)::float8 * 1000 as age from contacts where name = any ($1)',
    [[HEARTBEAT.set, HEARTBEAT.acknowledged]],
  );
  const ages = new Map(rows.map(({ name, age }) => [name, age]));
  if (!ages.has(HEARTBEAT.set)) return 'unset';
  const isRecent = (ages.get(HEARTBEAT.acknowledged) ?? Infinity) < 2 * heartbeatIntervalMs() + HEARTBEAT_TIMEOUT_MS;
  return isRecent ? 'acknowledged' : 'unacknowledged';
}

export async function forgetContacts(sql: Sql, ...names: string[]): Promise<void> {
  await sql.query('delete from contacts where name = any ($1)', [names]);
}
