import { eventsAfter, type Sql, type StoredEvent } from '#libs/event-log';

/** The events after one position and through another, a page at a time. */
export async function* pagesOfLog(sql: Sql, after: number, through: number): AsyncGenerator<StoredEvent[]> {
  for (let position = after; position < through;) {
    const { events } = await eventsAfter(sql, position, through);
    if (events.length > 0) yield events;
    position = events.at(-1)?.position ?? through;
  }
}
