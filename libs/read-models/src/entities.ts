import { EntitySchema } from 'typeorm';
import { LIVE_SCHEMA, type Projection, type Row } from './projection';
import { PROJECTIONS } from './projections';

export function entityFor<Body>(name: string, schema = LIVE_SCHEMA): EntitySchema<Row<Body>> {
  return new EntitySchema<Row<Body>>({
    name,
    schema,
    columns: {
      id: { type: 'text', primary: true, collation: 'C' },
      subject: { type: 'text', collation: 'C' },
      position: { type: 'bigint', transformer: { from: Number, to: (value: unknown) => value } },
      body: { type: 'json' },
    },
    indices: [
      { name: `${name}_by_position`, columns: ['position'] },
      { name: `${name}_by_subject`, columns: ['subject', 'position'] },
    ],
  });
}

/** By the name of its projection. */
export const ENTITIES = Object.fromEntries(PROJECTIONS.map(({ name }) => [name, entityFor(name)]));

export function entityOf<Body>({ name }: Projection<Body>): EntitySchema<Row<Body>> {
  return ENTITIES[name] as EntitySchema<Row<Body>>;
}
