import { findFeed, type Broker } from '#libs/bus';
import { EVENTS_STREAM } from '#libs/contracts';
import type { Sql } from '#libs/event-log';

/** The position through which nothing needs the log any more, and what needs the event after it. */
interface Passed {
  position: number;
  by: string;
}

export const THE_STREAM = `the stream ${EVENTS_STREAM}`;

export async function passedByAll(sql: Sql, broker: Broker): Promise<Passed> {
  const feed = await findFeed(await broker.link());
  const services = await sql.query<Passed>(
    `select 'the ' || service as by, position from cursors
     union all select 'the scheduler', position from matcher_cursor
     union all select 'the projector', 0 where not exists (select from cursors where service = 'projector')`,
  );
  // With no stream, or a damaged one, the relay has yet to say where it starts.
  const stream = { by: THE_STREAM, position: feed?.gone || 0 };
  return services.reduce((least, one) => (one.position < least.position ? one : least), stream);
}
