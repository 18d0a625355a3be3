import type { Sql } from './database';
import { lines, textArray } from './sql-lists';

export interface Append {
  time: string;
  guards: { unit: number; name: string; generation: number }[];
  events: { unit: number; type: string; subject: string; traceparent: string; json: string }[];
  writes: {
    unit: number;
    name: string;
    generation: number;
    dueAt: string | null;
    snapshot: string;
    /** The attempt that gets a lease; 0 releases the stream's lease, and null leaves it. */
    lease: number | null;
  }[];
}

/** A stream whose generation was not the expected one, as it stands. */
export type MovedStream = [name: string, generation: number, snapshot: string | null];

const COLUMN_TYPES = [
  ...['text', 'bigint', 'integer'],
  ...['integer', 'text', 'text', 'text', 'text'],
  ...['integer', 'text', 'bigint', 'timestamptz', 'text', 'integer'],
];
const columns = COLUMN_TYPES.map((type, index) => textArray(index + 1, type));
const STATEMENT = `select moved from append_events(${columns.join(', ')}, $15, $16)`;

/** The one guarded append, in one round trip. Every unit with no moved stream is committed. */
export async function append(
  sql: Sql,
  { time, guards, events, writes }: Append,
  leaseMs: number,
): Promise<MovedStream[]> {
  const values = [
    guards.map((guard) => guard.name),
    guards.map((guard) => guard.generation),
    guards.map((guard) => guard.unit),
    events.map((event) => event.unit),
    events.map((event) => event.type),
    events.map((event) => event.subject),
    events.map((event) => event.traceparent),
    events.map((event) => event.json),
    writes.map((write) => write.unit),
    writes.map((write) => write.name),
    writes.map((write) => write.generation),
    writes.map((write) => write.dueAt ?? ''),
    writes.map((write) => write.snapshot),
    writes.map((write) => write.lease ?? ''),
  ].map(lines);
  const [row] = await sql.query<{ moved: MovedStream[] | null }>({
    name: 'append',
    text: STATEMENT,
    values: [...values, time, leaseMs],
  });
  return row?.moved ?? [];
}
