import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Skills1798200000006 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createReadModels(runner, ['skills', 'revisions']);
  }

  async down(): Promise<void> {}
}
