import type { MigrationInterface, QueryRunner } from 'typeorm';

/** One for each projection. All have the same shape. */
const TABLES = [
  'batches',
  'collection_items',
  'collections',
  'event_queue',
  'incidents',
  'latency',
  'listings',
  'monitors',
  'outbox',
  'outputs',
  'revisions',
  'runners',
  'runs',
  'skills',
  'uptime',
];

export class ReadModels1798200000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('create schema read_models');
    for (const table of TABLES) {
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

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop schema read_models cascade');
  }
}
