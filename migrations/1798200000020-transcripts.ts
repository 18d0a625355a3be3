import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A skill's transcript is text that a run produced, so like its output it stays out of the log and the feed. */
export class Transcripts1798200000020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table run_steps (
        run_id text collate "C",
        attempt integer,
        step integer,
        at timestamptz not null,
        chars integer not null,
        entry jsonb not null,
        primary key (run_id, attempt, step)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table run_steps');
  }
}
