import { setTimeout as delay } from 'node:timers/promises';
import type { ReplayResult } from '#libs/contracts';
import { cursorOf, inTransaction, lockCursor, type Sql } from '#libs/event-log';
import { LIVE_SCHEMA } from '../projection';
import { SHADOW_SCHEMA, indexShadowTable, type Shadow } from './shadow';

const LOCK_PATIENCE_MS = 500;
const LOCK_NOT_AVAILABLE = '55P03';

export type Comparison = ReplayResult['rebuilt'][number];

/** Sums up a query that gives the `id` of each differing row. */
export async function comparison(sql: Sql, name: string, differing: string): Promise<Comparison> {
  const [row] = await sql.query<Omit<Comparison, 'name'>>(
    `with differing as (${differing})
     select (select count(*) from ${SHADOW_SCHEMA}.${name}) as rows, (select count(*) from differing) as differences,
            array(select id from differing order by id limit 5) as examples`,
  );
  return { name, ...(row as Omit<Comparison, 'name'>) };
}

/** Compares the copies with the live tables, as both stand at the projector's cursor. */
export function compareReadModels(sql: Sql, shadow: Shadow): Promise<Comparison[]> {
  const compareAll = async (): Promise<Comparison[]> => {
    await shadow.catchUp(await cursorOf(sql, 'projector'));
    const comparisons: Comparison[] = [];
    for (const { name } of shadow.projections) {
      const live = await sql.query('select 1 where to_regclass($1) is not null', [`${LIVE_SCHEMA}.${name}`]);
      const differing =
        live.length === 0
          ? `select id from ${SHADOW_SCHEMA}.${name}`
          : `select id from ${SHADOW_SCHEMA}.${name} copy full join ${LIVE_SCHEMA}.${name} live using (id)
             where (copy.subject, copy.position) is distinct from (live.subject, live.position)
                or case when copy.body::text = live.body::text then false else copy.body::jsonb <> live.body::jsonb end`;
      comparisons.push(await comparison(sql, name, differing));
    }
    return comparisons;
  };
  return inTransaction(sql, compareAll, 'begin isolation level repeatable read');
}

/** Puts the copies in place of the live tables. The projector and the readers wait only for the last few events. */
export async function swapReadModels(sql: Sql, shadow: Shadow, interrupted: AbortSignal): Promise<void> {
  if (shadow.projections.length === 0) return;
  for (const { name } of shadow.projections) {
    interrupted.throwIfAborted();
    await indexShadowTable(sql, name);
    await sql.query(`analyze ${SHADOW_SCHEMA}.${name}`);
  }
  for (;;) {
    await shadow.catchUp(await cursorOf(sql, 'projector'));
    interrupted.throwIfAborted();
    if (await trySwap(sql, shadow, interrupted)) return;
    await delay(LOCK_PATIENCE_MS, undefined, { signal: interrupted });
  }
}

/** False while a long query, such as a backup, holds a live table: every other reader would queue behind the swap. */
async function trySwap(sql: Sql, shadow: Shadow, interrupted: AbortSignal): Promise<boolean> {
  const names = shadow.projections.map(({ name }) => name);
  await sql.query('begin');
  const cursor = await lockCursor(sql, 'projector');
  try {
    await sql.query(
      `set local lock_timeout = ${LOCK_PATIENCE_MS};
       drop table if exists ${names.map((name) => `${LIVE_SCHEMA}.${name}`).join()}`,
    );
  } catch (error) {
    if (((error as Error).cause as { code?: string } | undefined)?.code !== LOCK_NOT_AVAILABLE) throw error;
    await sql.query('rollback');
    return false;
  }
  await shadow.catchUp(cursor);
  await sql.query(`set local lock_timeout to default; create schema if not exists ${LIVE_SCHEMA}`);
  for (const name of names) await sql.query(`alter table ${SHADOW_SCHEMA}.${name} set schema ${LIVE_SCHEMA}`);
  interrupted.throwIfAborted();
  await sql.query('commit');
  return true;
}
