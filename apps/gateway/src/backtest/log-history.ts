import { setImmediate as nextTurn } from 'node:timers/promises';
import type { History, Selection } from '#libs/backtest';
import type { LoggedEvent } from '#libs/contracts';
import type { Sql } from '#libs/event-log';

/** Positions that one query looks at. Most may be passed over, so this is more than a page holds. */
const SPAN = 10_000;
const PAGE_EVENTS = 500;
const PAGE_BYTES = 1024 * 1024;

const SELECTED = `
  select position, to_char(time at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as time, type, subject,
         '' as traceparent, nullif(imported, false) as imported, data, bytes
  from (
    select *, sum(size) over (order by position) as bytes from events
    where position > $1 and position <= $2
      and (type = any ($3) or (type = any ($4) and time >= $5 and not imported) or (type = 'runner.completed' and subject = any ($6)))
    order by position limit ${PAGE_EVENTS}
  ) page where bytes - size < ${PAGE_BYTES} order by position`;

/** The log up to `head`, a bounded page at a time. */
export class LogHistory implements History {
  constructor(
    private readonly sql: Sql,
    private readonly head: number,
    private readonly onProgress: (position: number) => void,
    private readonly interrupted: AbortSignal,
  ) {}

  async *read({ types, recent, runners }: Selection, pass: 'ahead' | 'real'): AsyncIterable<LoggedEvent[]> {
    const wanted = [types, recent.types, new Date(recent.from), runners];
    for (let position = 0; position < this.head;) {
      this.interrupted.throwIfAborted();
      const end = Math.min(position + SPAN, this.head);
      const page = await this.sql.query<LoggedEvent & { bytes: number }>(SELECTED, [position, end, ...wanted]);
      const newest = page.at(-1);
      position = newest && (page.length === PAGE_EVENTS || newest.bytes >= PAGE_BYTES) ? newest.position : end;
      yield page;
      if (pass === 'real') this.onProgress(position);
    }
  }

  async pause(): Promise<void> {
    await nextTurn();
    this.interrupted.throwIfAborted();
  }
}
