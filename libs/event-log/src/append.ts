import type { Fact } from '#libs/contracts';
import type { Sql } from './database';
import { lines, textArray } from './sql-lists';

/** A stream whose generation was not the expected one: which guard it was, from 1, and how it stands. */
export type MovedStream = [guard: number, generation: number, chars: number, state: unknown];

const GUARD_COLUMNS = ['integer', 'text', 'bigint', 'text', 'timestamptz', 'integer'];
const EVENT_COLUMNS = ['integer', 'text', 'text', 'text', 'text'];
const COLUMNS = [...GUARD_COLUMNS, ...EVENT_COLUMNS].map((type, index) => textArray(index + 1, type));
const STATEMENT = `select append_events(${COLUMNS.join(', ')}, $12, $13) as moved`;

type Cell = string | number;

/** The one guarded append. It takes one round trip, and commits every unit that has no moved stream. */
export class Append {
  private readonly guards = GUARD_COLUMNS.map((): Cell[] => []);
  private readonly events = EVENT_COLUMNS.map((): Cell[] => []);

  constructor(private readonly time: string) {}

  /** With a snapshot, it writes the stream too. `lease` is the attempt that gets one, or 0 to release it. */
  guard(unit: number, name: string, generation: number, snapshot = '', dueAt = '', lease: Cell = ''): void {
    addRow(this.guards, [unit, name, generation, snapshot, dueAt, lease]);
  }

  event(unit: number, { type, subject, traceparent }: Fact, json: string): void {
    addRow(this.events, [unit, type, subject, traceparent, json]);
  }

  async commit(sql: Sql, leaseMs: number): Promise<MovedStream[]> {
    const values = [...this.guards.splice(0).map(lines), ...this.events.splice(0).map(lines), this.time, leaseMs];
    const [row] = await sql.query<{ moved: MovedStream[] | null }>({ name: 'append', text: STATEMENT, values });
    return row?.moved ?? [];
  }
}

function addRow(columns: Cell[][], row: Cell[]): void {
  for (let index = 0; index < row.length; index++) columns[index]?.push(row[index] as Cell);
}
