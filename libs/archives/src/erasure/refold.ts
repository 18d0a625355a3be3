import type { Fold, LoggedEvent, StreamKind } from '#libs/contracts';
import { lines, parseEvent, textArray, type Sql } from '#libs/event-log';
import { LIVE_SCHEMA, PROJECTIONS, foldInto } from '#libs/read-models';
import { pagesOfLog } from '../log-pages';
import { PrivateSnapshots } from '../snapshots';

type Named = Fold<unknown, LoggedEvent> & { name: string };

/** A key names one stream, or one row of a read model. It is JSON, as a row's id may be any text. */
const keyOf = (prefix: string, id: string): string => JSON.stringify(prefix + id);
const STREAM = 'stream ';

/** The snapshots and rows that rewritten events were part of. They are folded again, as a replay would fold them. */
export class Refold {
  readonly snapshots: PrivateSnapshots;
  private readonly prefixes = new Map<Named, string>();
  private position = 0;

  constructor(
    private readonly sql: Sql,
    private readonly kinds: readonly StreamKind<unknown>[],
  ) {
    this.snapshots = new PrivateSnapshots(sql, 'refolded_streams');
    for (const kind of kinds) this.prefixes.set(kind, `${STREAM}${kind.name}/`);
    for (const projection of PROJECTIONS) this.prefixes.set(projection, `${projection.name} `);
  }

  async create(): Promise<void> {
    await this.snapshots.create();
    await this.sql.query(
      `create temp table touched (key text collate "C" primary key);
       create temp view touched_streams as
         select substr(key::json #>> '{}', ${STREAM.length + 1}) collate "C" as name from touched where key ^@ '"${STREAM}';
       ${PROJECTIONS.map(({ name }) => `create temp table ${name} (like ${LIVE_SCHEMA}.${name} including indexes)`).join(';')}`,
    );
  }

  /** Notes what these changes touch. Whatever has been folded so far is folded again. */
  async touch(changes: [before: LoggedEvent, after: LoggedEvent][]): Promise<void> {
    const keys = new Set(changes.flatMap(([before, after]) => this.keysBetween(before, after)));
    await this.sql.query(`insert into touched select unnest(${textArray(1)}) on conflict do nothing`, [
      lines([...keys]),
    ]);
    if (this.position === 0) return;
    await this.sql.query(
      `truncate ${this.snapshots.table}, ${PROJECTIONS.map(({ name }) => `pg_temp.${name}`).join()}`,
    );
    this.position = 0;
  }

  async catchUp(through: number, onPage: (position: number) => void): Promise<void> {
    for await (const page of pagesOfLog(this.sql, this.position, through)) {
      const events = page.map((event) => parseEvent(event));
      const wanted = await this.touchedAmong(events.flatMap((event) => this.keysOf(event)));
      const only = <Kind extends Named>(fold: Kind): Kind => ({
        ...fold,
        idsOf: (event) => fold.idsOf(event).filter((id) => wanted.has(keyOf(this.prefixes.get(fold) as string, id))),
      });
      if (wanted.size > 0) {
        await this.snapshots.fold(this.kinds.map(only), events);
        for (const projection of PROJECTIONS) await foldInto(this.sql, 'pg_temp', only(projection), events);
      }
      onPage((page.at(-1) as { position: number }).position);
    }
    this.position = through;
  }

  /** The names of the touched streams of which nothing is left, as SQL. */
  get gone(): string {
    return `select name from touched_streams t where not exists (select from ${this.snapshots.table} where name = t.name)`;
  }

  /** Under the log's lock and the projector's, with both at `head`. */
  async publish(head: number): Promise<void> {
    await this.sql.query(
      `delete from leases where stream in (${this.gone});
       with deleted as (delete from streams where name in (${this.gone}) returning name, generation)
       insert into erased_streams select sha256(convert_to(name, 'UTF8')), generation from deleted
       on conflict (hash) do update set generation = excluded.generation`,
    );
    await this.snapshots.publish(head);
    for (const { name } of PROJECTIONS) {
      await this.sql.query(
        `delete from ${LIVE_SCHEMA}.${name} where id = any (array(
           select substr(key::json #>> '{}', ${name.length + 2}) from touched where key ^@ '"${name} '
         ));
         insert into ${LIVE_SCHEMA}.${name} select * from pg_temp.${name}`,
      );
    }
  }

  private keysOf(event: LoggedEvent): string[] {
    const keys: string[] = [];
    for (const [fold, prefix] of this.prefixes) for (const id of fold.idsOf(event)) keys.push(keyOf(prefix, id));
    return keys;
  }

  /** The other monitors in a batch keep the same attempts, and their whole history need not be folded again. */
  private keysBetween(before: LoggedEvent, after: LoggedEvent): string[] {
    const [old, kept] = [this.keysOf(before), new Set(this.keysOf(after))];
    if (after.type !== 'attempts.recorded') return [...old, ...kept];
    return old.filter((key) => !kept.has(key) || key.startsWith('"batches '));
  }

  private async touchedAmong(keys: string[]): Promise<Set<string>> {
    if (keys.length === 0) return new Set();
    const found = await this.sql.query<{ key: string }>(
      `select found.key from unnest(${textArray(1)}) as wanted (key),
         lateral (select key from touched where key = wanted.key limit 1) found`,
      [lines([...new Set(keys)])],
    );
    return new Set(found.map(({ key }) => key));
  }
}
