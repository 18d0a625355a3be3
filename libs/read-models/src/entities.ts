import { EntitySchema } from 'typeorm';
import type { Incident, OutboxItem } from '#libs/contracts';
import { LIVE_SCHEMA, type Row } from './projection';
import type { RunnerRow } from './projections/runners';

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

export const ENTITIES = {
  runners: entityFor<RunnerRow>('runners'),
  runs: entityFor<number[]>('runs'),
  incidents: entityFor<Incident>('incidents'),
  outbox: entityFor<OutboxItem>('outbox'),
};
