import { DataSource, Table } from 'typeorm';
import { eventsAfter, parseEvent, type Sql } from '#libs/event-log';
import { entityFor } from '../entities';
import { foldInto } from '../fold-into';
import type { Projection } from '../projection';

/** Where a replay builds its copies, out of every reader's sight. */
export const SHADOW_SCHEMA = 'replay';

/** Makes empty tables from the entities, so that it works even when the live ones were dropped. */
export async function createShadowTables(url: string, names: string[]): Promise<void> {
  const entities = names.map((name) => entityFor(name, SHADOW_SCHEMA));
  const source = await new DataSource({ type: 'postgres', url, entities, installExtensions: false }).initialize();
  try {
    const runner = source.createQueryRunner();
    await runner.dropSchema(SHADOW_SCHEMA, true, true);
    await runner.createSchema(SHADOW_SCHEMA);
    for (const metadata of source.entityMetadatas) await runner.createTable(Table.create(metadata, source.driver));
    // Room in each page lets a row change without touching its indexes. An entity cannot say so.
    for (const name of names) await runner.query(`alter table ${SHADOW_SCHEMA}.${name} set (fillfactor = 70)`);
    await runner.release();
  } finally {
    await source.destroy();
  }
}

/** Copies of some projections, folded from the start of the log. */
export class Shadow {
  constructor(
    private readonly sql: Sql,
    readonly projections: Projection<unknown>[],
    private readonly onPage: (position: number) => void,
    public position = 0,
  ) {}

  async catchUp(through: number): Promise<void> {
    while (this.projections.length > 0 && this.position < through) {
      const events = (await eventsAfter(this.sql, this.position, through)).events.map(parseEvent);
      if (events.length === 0) throw new Error(`The log has no event after position ${this.position}.`);
      for (const projection of this.projections) await foldInto(this.sql, SHADOW_SCHEMA, projection, events);
      this.position += events.length;
      this.onPage(this.position);
    }
  }
}
