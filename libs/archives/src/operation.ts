import { setTimeout as delay } from 'node:timers/promises';
import { INSTALLATION, type NewEvent, type StreamKind } from '#libs/contracts';
import { cursorOf, type Sql } from '#libs/event-log';
import { traceOf } from '#libs/platform';

const STALLED_MS = 8000;

/** What an import and an erasure are both given. */
export interface Operation {
  by: string;
  kinds: readonly StreamKind<unknown>[];
  onProgress: (step: string, done: number, total: number) => void;
  /** Until its commit, one that is interrupted has changed nothing. */
  interrupted: AbortSignal;
}

/** Appends an event that belongs to no stream, inside a transaction that holds the log's lock. */
export async function appendRecord(sql: Sql, { type, data }: Omit<NewEvent, 'subject'>): Promise<void> {
  await sql.query(
    `insert into events (position, time, size, type, subject, traceparent, data)
     select coalesce(max(position), 0) + 1, $1, octet_length($5::text), $2, $3, $4, $5::text::json from events`,
    [new Date(), type, INSTALLATION, traceOf(), JSON.stringify(data)],
  );
  await sql.query("select pg_notify('midwatch_events', '')");
}

/** Waits for as long as something moves towards `goal`. False if it stood still. */
export async function reaches(
  goal: number,
  look: () => Promise<number>,
  onMove: (reached: number) => void = () => undefined,
): Promise<boolean> {
  for (let before = -1, movedAt = Date.now(); Date.now() - movedAt < STALLED_MS; await delay(25)) {
    const reached = await look();
    if (reached >= goal) return true;
    if (reached === before) continue;
    [before, movedAt] = [reached, Date.now()];
    onMove(reached);
  }
  return false;
}

export function projectorReaches(sql: Sql, position: number, onMove?: (reached: number) => void): Promise<boolean> {
  return reaches(position, () => cursorOf(sql, 'projector'), onMove);
}
