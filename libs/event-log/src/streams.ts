// Questions that span the streams of one kind. An answer only says where to look: a decision then reads, under guard.
import type { StreamKind } from '#libs/contracts';
import type { Sql } from './database';

export interface FoundStream<State> {
  id: string;
  state: State;
}

const PAGE = 1000;
const OF_KIND = "split_part(name, '/', 1) = $1 and due_at is not null";
const FOUND = 'substr(name, length($1) + 2) as id, snapshot::json as state';

export function streamName(kind: StreamKind<unknown>, id: string): string {
  return `${kind.name}/${id}`;
}

/** The timer that is stored with a state. */
export function timerOf<State>(kind: StreamKind<State>, state: State): string | null {
  return (kind.roughlyDueAt ? kind.roughlyDueAt(state) : kind.dueAt?.(state)) ?? null;
}

/** Every stream of a kind, a page at a time. */
export async function* allStreams<State>(sql: Sql, kind: StreamKind<State>): AsyncGenerator<FoundStream<State>[]> {
  for (let after = ''; ;) {
    // "0" is the character after "/".
    const page = await sql.query<FoundStream<State>>(
      `select ${FOUND} from streams where name > $2 and name < $1 || '0' and snapshot is not null
       order by name limit ${PAGE}`,
      [kind.name, streamName(kind, after)],
    );
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = last.id;
  }
}

/** The streams of a kind whose timer is at or before `time` and whose state has the fields of `like`, oldest first. */
export async function* dueStreams<State>(
  sql: Sql,
  kind: StreamKind<State>,
  time: Date,
  like?: object,
): AsyncGenerator<FoundStream<State>[]> {
  for (let after: unknown[] = ['-infinity', '']; ;) {
    const page = await sql.query<FoundStream<State> & { due: string }>(
      `select ${FOUND}, due_at::text as due from streams
       where ${OF_KIND} and due_at between $4 and $2 and (due_at, name) > ($4, $5)
         and ($3::jsonb is null or snapshot::jsonb @> $3)
       order by due_at, name limit ${PAGE}`,
      [kind.name, time, like ? JSON.stringify(like) : null, ...after],
    );
    const last = page.at(-1);
    if (last) yield page;
    if (!last || page.length < PAGE) return;
    after = [last.due, streamName(kind, last.id)];
  }
}

/** The earliest timer of a kind that is later than `after`, in milliseconds since the epoch. */
export async function earliestTimer(sql: Sql, kind: StreamKind<unknown>, after?: Date): Promise<number> {
  const ask = (): Promise<{ due_at: Date }[]> =>
    sql.query({
      name: 'earliest timer',
      text: `select due_at from streams where ${OF_KIND} and due_at > $2 order by due_at limit 1`,
      values: [kind.name, after ?? new Date(0)],
    });
  const [row] = await (sql.quiet && !after ? sql.quiet.keep(kind.name, ask) : ask());
  return row?.due_at.getTime() ?? Infinity;
}
