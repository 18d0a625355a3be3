import { parseEvent, type Database, type StoredEvent } from '#libs/event-log';
import { pageAfter, type Shadow } from './shadow';

/**
 * Brings both copies from the log's start to a position, reading it once. The next page is read, and the snapshots are
 * written, on connections of their own, so that PostgreSQL and this process work at the same time.
 */
export async function firstPass(database: Database, models: Shadow, snapshots: Shadow, through: number): Promise<void> {
  const after = (position: number): Promise<StoredEvent[]> =>
    position < through ? pageAfter(database, position, through) : Promise.resolve([]);
  const beside = await database.session();
  try {
    for (let page = await after(0); page.length > 0;) {
      const events = page.map(parseEvent);
      const tasks = [
        after(models.position + page.length),
        snapshots.apply(events, beside),
        models.apply(events),
      ] as const;
      // After a failure, nothing may still be writing when the copies are dropped.
      await Promise.allSettled(tasks);
      [page] = await Promise.all(tasks);
    }
  } finally {
    beside.end();
  }
}
