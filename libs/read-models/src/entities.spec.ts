import { DataSource } from 'typeorm';
import { Database } from '#libs/event-log';
import { startPostgres } from '#libs/testing';
import { ENTITIES, entityFor } from './entities';
import { LIVE_SCHEMA } from './projection';

let postgres, database;

/** A schema's columns and indexes, as PostgreSQL describes them. A primary key's name does not matter. */
async function shapeOf(schema) {
  const columns = await database.query(
    `select table_name, column_name, data_type, is_nullable, collation_name, column_default
     from information_schema.columns where table_schema = $1 order by table_name, ordinal_position`,
    [schema],
  );
  const indexes = await database.query(
    `select regexp_replace(replace(indexdef, $1 || '.', ''), '"PK_\\w+"|\\w+_pkey', 'primary key') as definition
     from pg_indexes where schemaname = $1 order by 1`,
    [schema],
  );
  return { columns, indexes };
}

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
});
afterAll(async () => {
  await database.close();
  await postgres.stop();
});

it('describe the same columns and indexes as the migrations', async () => {
  await database.query('create schema from_entities');
  const entities = Object.values(ENTITIES).map(({ options }) => entityFor(options.name, 'from_entities'));
  const source = await new DataSource({
    type: 'postgres',
    url: postgres.url,
    entities,
    synchronize: true,
  }).initialize();
  await source.destroy();

  const migrated = await shapeOf(LIVE_SCHEMA);
  expect(migrated.indexes).not.toEqual([]);
  expect(await shapeOf('from_entities')).toEqual(migrated);
});
