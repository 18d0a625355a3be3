import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createReadModels } from './read-model';

export class Uptime1798200000007 implements MigrationInterface {
  up(runner: QueryRunner): Promise<void> {
    return createReadModels(runner, ['uptime', 'latency', 'listings']);
  }

  async down(): Promise<void> {}
}
