import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Collections1798200000004 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createReadModels(runner, ['collections', 'collection_items']);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table read_models.collections, read_models.collection_items');
  }
}
