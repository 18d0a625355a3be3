import type { QueryRunner } from 'typeorm';

export async function createReadModels(runner: QueryRunner, tables: string[]): Promise<void> {
  for (const table of tables) {
    await runner.query(`
      create table read_models.${table} (
        id text collate "C" primary key,
        subject text collate "C" not null,
        position bigint not null,
        body json not null
      ) with (fillfactor = 70);
      create index ${table}_by_position on read_models.${table} (position);
      create index ${table}_by_subject on read_models.${table} (subject, position);
    `);
  }
}
