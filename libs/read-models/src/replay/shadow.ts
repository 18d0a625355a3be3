import { DataSource, Table } from 'typeorm';
import type { LoggedEvent } from '#libs/contracts';
import { eventsAfter, parseEvent, type Sql, type StoredEvent } from '#libs/event-log';
import { entityFor } from '../entities';
import { foldInto } from '../fold-into';
import type { Projection } from '../projection';
import { SeenIds } from './seen-ids';

/** Where a replay builds its copies, out of every reader's sight. */
export const SHADOW_SCHEMA = 'replay';

/**
 * Makes empty tables from the entities, so that it works even when the live ones were dropped. They have only their
 * primary keys: another index is quicker to make once the rows are there.
 */
export async function createShadowTables(url: string, names: string[], swapped: string[]): Promise<void> {
  const entities = names.map((name) => entityFor(name, SHADOW_SCHEMA));
  const source = await new DataSource({ type: 'postgres', url, entities, installExtensions: false }).initialize();
  try {
    const runner = source.createQueryRunner();
    await runner.dropSchema(SHADOW_SCHEMA, true, true);
    await runner.createSchema(SHADOW_SCHEMA);
    for (const metadata of source.entityMetadatas)
      await runner.createTable(Table.create(metadata, source.driver), false, false, false);
    // Room in each page lets a row change without touching its indexes. A copy that is only compared needs no WAL.
    for (const name of names) {
      const storage = swapped.includes(name) ? '(fillfactor = 70)' : 'unlogged';
      await runner.query(`alter table ${SHADOW_SCHEMA}.${name} set ${storage}`);
    }
    await runner.release();
  } finally {
    await source.destroy();
  }
}

export async function indexShadowTable(sql: Sql, table: string): Promise<void> {
  for (const { name, columns } of entityFor(table).options.indices ?? [])
    await sql.query(`create index ${name} on ${SHADOW_SCHEMA}.${table} (${(columns as string[]).join()})`);
}

export async function pageAfter(sql: Sql, position: number, through: number): Promise<StoredEvent[]> {
  const { events } = await eventsAfter(sql, position, through);
  if (events.length === 0) throw new Error(`The log has no event after position ${position}.`);
  return events;
}

/** Copies of some projections, folded from the start of the log. */
export class Shadow {
  position = 0;
  private readonly seen = new SeenIds();

  constructor(
    private readonly sql: Sql,
    readonly projections: Projection<unknown>[],
    private readonly onPage: (position: number) => void,
  ) {}

  async catchUp(through: number): Promise<void> {
    while (this.projections.length > 0 && this.position < through)
      await this.apply((await pageAfter(this.sql, this.position, through)).map(parseEvent));
  }

  /** Folds the events that follow its position. */
  async apply(events: LoggedEvent[], sql = this.sql): Promise<void> {
    const mayBeStored = (id: string): boolean => this.seen.add(id);
    for (const projection of this.projections)
      await foldInto(sql, SHADOW_SCHEMA, { ...projection, mayBeStored }, events);
    this.position += events.length;
    this.onPage(this.position);
  }
}
