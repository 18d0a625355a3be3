import { eventsAfter, type Sql, type StoredEvent } from '#libs/event-log';

/** The events after one position and through another, a page at a time. It passes over what retention has removed. */
export async function* pagesOfLog(sql: Sql, after: number, through: number): AsyncGenerator<StoredEvent[]> {
  for (let position = after; position < through;) {
    const { events } = await eventsAfter(sql, position, through);
    if (events.length > 0) yield events;
    position = events.at(-1)?.position ?? (await beforeNext(sql, position)) ?? through;
  }
}

async function beforeNext(sql: Sql, position: number): Promise<number | undefined> {
  const [next] = await sql.query<{ position: number }>(
    'select position from events where position > $1 order by position limit 1',
    [position],
  );
  return next && next.position - 1;
}
