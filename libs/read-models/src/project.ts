import type { LoggedEvent } from '#libs/contracts';
import { advanceCursor, lockCursor, type Database } from '#libs/event-log';
import { foldInto } from './fold-into';
import { LIVE_SCHEMA } from './projection';
import { PROJECTIONS } from './projections';

/** Rows are found by index or by place, though a scan looks cheaper to the planner while a table is small. */
const BEGIN = 'begin; set local enable_seqscan = off; set local jit = off';

/** Applies the events after one position and through another. The projector's cursor commits with the rows. */
export function project(database: Database, after: number, through: number, events: LoggedEvent[]): Promise<void> {
  return database.transaction(async (sql) => {
    const cursor = await lockCursor(sql, 'projector');
    if (cursor !== after) throw new Error(`The projector's cursor moved from ${after} to ${cursor} under it.`);
    for (const projection of PROJECTIONS) await foldInto(sql, LIVE_SCHEMA, projection, events);
    await advanceCursor(sql, 'projector', through);
  }, BEGIN);
}
