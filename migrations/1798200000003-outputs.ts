import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Outputs1798200000003 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createReadModels(runner, ['outputs']);
  }

  async down(): Promise<void> {}
}
