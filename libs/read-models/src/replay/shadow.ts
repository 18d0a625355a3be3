import { DataSource, Table } from 'typeorm';
import type { LoggedEvent } from '#libs/contracts';
import { concernedAmong, pageToFold, type Sql } from '#libs/event-log';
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
    await runner.query('set synchronous_commit = off');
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

/** Copies of some projections, folded from the start of the log. */
export class Shadow {
  position = 0;
  private readonly seen = new SeenIds();
  private readonly concerned: (type: string) => readonly Projection<unknown>[];

  constructor(
    readonly sql: Sql,
    readonly projections: Projection<unknown>[],
    private readonly onPage: (position: number) => void,
  ) {
    this.concerned = concernedAmong(projections);
  }

  async catchUp(through: number): Promise<void> {
    while (this.projections.length > 0 && this.position < through)
      await this.apply(await pageToFold(this.sql, this.position, through));
  }

  /** Folds the events that follow its position. */
  async apply(events: LoggedEvent[]): Promise<void> {
    const mayBeStored = (id: string): boolean => this.seen.add(id);
    const types = new Set<string>();
    for (const { type } of events) types.add(type);
    const concerned = new Set([...types].flatMap(this.concerned));
    for (const projection of this.projections.filter((one) => concerned.has(one) || one.inBlocksOf))
      await foldInto(this.sql, SHADOW_SCHEMA, { ...projection, mayBeStored }, events);
    this.position += events.length;
    this.onPage(this.position);
  }
}
