import { Refusal, type Fact, type StreamKind } from '#libs/contracts';
import { lines, streamName, textArray, type Sql, timerOf } from '#libs/event-log';

const STREAM_ID = /^[\w./-]{1,200}$/;

/** Snapshots that one session has folded for itself, and that nobody else sees. */
export class PrivateSnapshots {
  readonly table: string;

  constructor(
    private readonly sql: Sql,
    name: string,
  ) {
    this.table = `pg_temp.${name}`;
  }

  async create(): Promise<void> {
    await this.sql.query(
      `create table ${this.table} (name text collate "C" primary key, due_at timestamptz, snapshot text not null)`,
    );
  }

  /** The states of those streams that it has. A stream that it lacks is looked for in `fallback`. */
  async states(names: string[], fallback?: 'streams'): Promise<Map<string, unknown>> {
    const lookUp = (table: string): string => `(select snapshot from ${table} where name = wanted.name)`;
    const rows = await this.sql.query<{ name: string; snapshot: string }>(
      `select * from (
         select name, coalesce(${lookUp(this.table)}, ${fallback ? lookUp(fallback) : 'null'}) as snapshot
         from unnest(${textArray(1)}) as wanted (name) offset 0
       ) found where snapshot is not null`,
      [lines(names)],
    );
    return new Map(rows.map(({ name, snapshot }) => [name, JSON.parse(snapshot)]));
  }

  /** Folds events in order, and writes each stream once. */
  async fold(kinds: readonly StreamKind<unknown>[], events: Fact[], fallback?: 'streams'): Promise<void> {
    const streams = new Map<string, { kind: StreamKind<unknown>; id: string; events: Fact[] }>();
    for (const event of events) {
      for (const kind of kinds) {
        for (const id of kind.idsOf(event)) {
          if (!STREAM_ID.test(id)) throw new Refusal('invalid', `A ${event.type} event names no valid ${kind.name}.`);
          const name = streamName(kind, id);
          if (!streams.get(name)?.events.push(event)) streams.set(name, { kind, id, events: [event] });
        }
      }
    }
    if (streams.size === 0) return;
    const names = [...streams.keys()];
    const before = await this.states(names, fallback);
    const timers: string[] = [];
    const snapshots: string[] = [];
    for (const [name, { kind, id, events: own }] of streams) {
      const start = before.has(name) ? before.get(name) : kind.initial;
      const state = own.reduce((so, event) => kind.evolve(so, event, id), start);
      timers.push(timerOf(kind, state) ?? '');
      snapshots.push(JSON.stringify(state));
    }
    await this.sql.query(
      `insert into ${this.table}
       select unnest(${textArray(1)}), unnest(${textArray(2, 'timestamptz')}), unnest(${textArray(3)})
       on conflict (name) do update set due_at = excluded.due_at, snapshot = excluded.snapshot`,
      [lines(names), lines(timers), lines(snapshots)],
    );
  }

  /**
   * Puts them in place of the live ones, under the log's lock. No stream has had a generation above the log's head,
   * so one that starts there cannot pass for a snapshot that some process has cached.
   */
  async publish(head: number): Promise<void> {
    await this.sql.query(
      `insert into streams (name, generation, position, due_at, snapshot)
       select name, $1::bigint + 1, $1, due_at, snapshot from ${this.table}
       on conflict (name) do update set generation = streams.generation + 1, position = excluded.position,
         due_at = excluded.due_at, snapshot = excluded.snapshot`,
      [head],
    );
  }
}
