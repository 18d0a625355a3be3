import type { Broker } from '#libs/bus';
import { cursorOf, type Database, type EventLog } from '#libs/event-log';
import { cutoffOf } from '#libs/storage';
import { AttemptExpiry, isPassed, nextDay } from './attempts';
import { expireOutput } from './output';
import { passedByAll } from './passed';

/** A replay and an erasure hold it too. */
const LOCK = "hashtext('midwatch replay')";

export interface Stores {
  database: Database;
  log: EventLog;
  broker: Broker;
}

/**
 * Deletes what is past the retention, if the owner has set one. It stands back for a replay, an erasure or another
 * replica. It asks for the setting again before each day, so taking that away stops it.
 */
export async function sweep({ database, log, broker }: Stores, stopping: AbortSignal): Promise<void> {
  const cutoffNow = (): Promise<Date | undefined> => log.query((read) => cutoffOf(read, new Date()));
  const cutoff = await cutoffNow();
  if (!cutoff) return;
  const { position: passed } = await passedByAll(database, broker);
  await expireOutput(database, log, { cutoff, passed }, stopping);

  const projector = await cursorOf(database, 'projector');
  const session = await database.session();
  try {
    const attempts = new AttemptExpiry(session, log, stopping);
    for (let day = await nextDay(session, new Date(0), cutoff); day;) {
      // An import brings old days to new positions, so a later day may be ready when this one is not.
      if (isPassed(day, passed, projector)) {
        if ((await session.query(`select 1 where pg_try_advisory_lock(${LOCK})`)).length === 0) return;
        await attempts.expire(day);
        await session.query(`select pg_advisory_unlock(${LOCK})`);
      }
      day = await nextDay(session, day.until, (await cutoffNow()) ?? new Date(0));
    }
  } finally {
    session.end();
  }
}
