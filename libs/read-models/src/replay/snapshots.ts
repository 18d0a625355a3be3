import type { StreamKind } from '#libs/contracts';
import { concernedAmong, headOf, inTransaction, streamName, timerOf, type Sql } from '#libs/event-log';
import type { Projection } from '../projection';
import { comparison, type Comparison } from './read-models';
import { SHADOW_SCHEMA, type Shadow } from './shadow';

export const SNAPSHOTS = 'snapshots';

const COPY = `${SHADOW_SCHEMA}.${SNAPSHOTS}`;
const WRONG = `${SHADOW_SCHEMA}.wrong_snapshots`;

interface Snapshot {
  state: unknown;
  due_at: string | null;
}

/** Every stream's snapshot and timer, as one projection by stream name. */
export function snapshotsOf(kinds: readonly StreamKind<unknown>[]): Projection<Snapshot> {
  const byName = new Map(kinds.map((kind) => [kind.name, kind]));
  const kindsOf = concernedAmong(kinds);
  return {
    name: SNAPSHOTS,
    initial: null,
    idsOf(event) {
      const names: string[] = [];
      for (const kind of kindsOf(event.type)) for (const id of kind.idsOf(event)) names.push(streamName(kind, id));
      return names;
    },
    evolve(snapshot, event, name) {
      const slash = name.indexOf('/');
      const kind = byName.get(name.slice(0, slash)) as StreamKind<unknown>;
      const state = kind.evolve(snapshot ? snapshot.state : kind.initial, event, name.slice(slash + 1));
      return { state, due_at: timerOf(kind, state) };
    },
  };
}

/** Compares the copies with the live snapshots at one moment, and notes which are wrong. */
export function compareSnapshots(sql: Sql, shadow: Shadow): Promise<Comparison> {
  const compare = async (): Promise<Comparison> => {
    await shadow.catchUp(await headOf(sql));
    // Nearly all are the same to the letter, and need no parsing.
    await sql.query(
      `create table ${WRONG} as
       select coalesce(id, name) as id from ${COPY} full join streams on name = id
       where case when due_at is null and body::text = '{"state":' || snapshot || ',"due_at":null}' then false
             else (body::jsonb -> 'state', (body ->> 'due_at')::timestamptz) is distinct from (snapshot::jsonb, due_at) end`,
    );
    return comparison(sql, SNAPSHOTS, `select id from ${WRONG}`);
  };
  return inTransaction(sql, compare, 'begin isolation level repeatable read');
}

/**
 * Overwrites the wrong snapshots. Each gets a higher generation, so that no process goes on with its cached one. A
 * stream that was written after the copy's position waits for the next round.
 */
export async function repairSnapshots(sql: Sql, shadow: Shadow): Promise<void> {
  while ((await sql.query(`select 1 from ${WRONG} limit 1`)).length > 0) {
    await shadow.catchUp(await headOf(sql));
    // One message is one transaction, so this client cannot stall while it holds the log's lock.
    await sql.query(
      `select lock_log();
       with repaired as (
         insert into streams (name, generation, position, due_at, snapshot)
         select id, ${shadow.position + 1}, ${shadow.position}, (body ->> 'due_at')::timestamptz, body -> 'state'
         from (select id from ${WRONG} order by random() limit 2000) wrong left join ${COPY} using (id)
         on conflict (name) do update
           set generation = streams.generation + 1, due_at = excluded.due_at, snapshot = excluded.snapshot
           where streams.position <= excluded.position
         returning name
       )
       delete from ${WRONG} using repaired where id = name`,
    );
  }
}
