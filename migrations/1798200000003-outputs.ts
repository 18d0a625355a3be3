import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Outputs1798200000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createReadModels(runner, ['outputs', 'event_queue']);
    // It is apart from the services' cursors, since it lags by design while no runner listens.
    await runner.query('create table matcher_cursor (position bigint primary key); insert into matcher_cursor values (0)');
  }

  async down(): Promise<void> {}
}
