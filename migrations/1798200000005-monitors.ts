import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Monitors1798200000005 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createReadModels(runner, ['monitors', 'batches']);
  }

  async down(): Promise<void> {}
}
