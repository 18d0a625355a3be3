// Pages through the streams of a kind that have a timer. The cost does not grow with those that have none.
import type { StreamKind } from '#libs/contracts';
import type { Sql } from './database';
import { dueStreams, earliestTimer, streamName, type FoundStream } from './streams';

export interface Timer {
  id: string;
  due_at: Date;
}

/**
 * Calls `serve` if a timer of this kind is due, and returns the milliseconds until the first that was not. A timer that
 * `serve` leaves due is passed over, so that a loop does not spin on work that is under way.
 */
export async function serveTimers(
  sql: Sql,
  kind: StreamKind<unknown>,
  serve: (now: Date) => Promise<void>,
): Promise<number> {
  const now = new Date();
  let next = await earliestTimer(sql, kind);
  if (next <= now.getTime()) {
    await serve(now);
    next = await earliestTimer(sql, kind, now);
  }
  return next - Date.now();
}

/**
 * Acts on each stream that is due, a page at a time. One stream's fault keeps no other waiting: the first is thrown at
 * the end. A fault in `beforePage` ends it at once.
 */
export async function actOnDue<State>(
  sql: Sql,
  kind: StreamKind<State>,
  time: Date,
  act: (stream: FoundStream<State>) => Promise<unknown>,
  beforePage?: () => Promise<unknown>,
): Promise<void> {
  let failed: PromiseRejectedResult | undefined;
  for await (const page of dueStreams(sql, kind, time)) {
    await beforePage?.();
    const outcomes = await Promise.allSettled(page.map(act));
    failed ??= outcomes.find((outcome) => outcome.status === 'rejected');
  }
  if (failed) throw failed.reason;
}

/** The earliest timers after `after`, each with the size of its stream's snapshot. */
export function timersAfter(
  sql: Sql,
  kind: StreamKind<unknown>,
  limit: number,
  after: Timer = { id: '', due_at: new Date(0) },
): Promise<(Timer & { bytes: number })[]> {
  return sql.query(
    `select substr(name, length($1) + 2) as id, due_at, octet_length(snapshot) as bytes from streams
     where split_part(name, '/', 1) = $1 and due_at >= $2 and (due_at, name) > ($2, $3)
     order by due_at, name limit $4`,
    [kind.name, after.due_at, streamName(kind, after.id), limit],
  );
}

/** The states of some streams, in the order of their ids. */
export async function statesOf<State>(sql: Sql, kind: StreamKind<State>, ids: string[]): Promise<State[]> {
  const names = ids.map((id) => streamName(kind, id));
  const rows = await sql.query<{ name: string; state: State }>(
    'select name, snapshot::json as state from streams where name = any ($1)',
    [names],
  );
  const states = new Map(rows.map(({ name, state }) => [name, state]));
  return names.map((name) => states.get(name) ?? kind.initial);
}
