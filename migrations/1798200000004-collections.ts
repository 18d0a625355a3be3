import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Collections1798200000004 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createReadModels(runner, []);
  }

  async down(): Promise<void> {}
}
