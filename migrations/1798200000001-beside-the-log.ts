import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What must stay out of the log: secrets, the hashes of tokens and sessions, contact times, and the text that runs produce. */
export class BesideTheLog1798200000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table secrets (
        name text collate "C" primary key,
        sealed bytea not null,
        updated_at timestamptz not null default now()
      );
      create table tokens (
        token_id text collate "C" primary key,
        hash text not null,
        name text not null,
        role text not null,
        created_at timestamptz not null
      );
      create table sessions (
        hash text collate "C" primary key,
        kind text not null,
        token_id text collate "C" not null,
        expires_at timestamptz not null
      );
      create table contacts (name text collate "C" primary key, at timestamptz not null);
      create table run_output (
        run_id text collate "C",
        attempt integer,
        start bigint,
        until bigint not null,
        text text not null,
        primary key (run_id, attempt, start)
      );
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
    await runner.query('drop table secrets, tokens, sessions, contacts, run_output, run_steps');
  }
}
