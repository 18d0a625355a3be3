import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EventLog1798200000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table events (
        position bigint primary key,
        time timestamptz not null,
        size integer not null,
        version smallint not null default 1,
        type text collate "C" not null,
        subject text collate "C" not null,
        traceparent text not null,
        data json not null
      );
      create index events_completions on events (subject, position) where type = 'runner.completed';

      create function refuse_change() returns trigger language plpgsql as $$
      begin
        raise exception 'The event log is append-only: % is refused.', tg_op;
      end $$;
      create trigger append_only before update or delete or truncate on events
        for each statement execute function refuse_change();
      alter table events enable always trigger append_only;

      -- One row for each stream. "position" is the log's head when it was last written, and "due_at" is its timer.
      create table streams (
        name text collate "C" primary key,
        generation bigint not null,
        position bigint not null,
        due_at timestamptz,
        snapshot json
      ) with (fillfactor = 80);
      create index streams_due on streams (split_part(name, '/', 1), due_at) where due_at is not null;

      create table leases (
        stream text collate "C" primary key,
        attempt integer not null,
        expires_at timestamptz not null,
        expired boolean not null default false,
        progress json
      ) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

      -- How far each service has consumed.
      create table cursors (service text primary key, position bigint not null);

      create function lock_log() returns void language sql as 'select pg_advisory_xact_lock(1836540023, 0)';
    `);

    // A unit is the commands of one group that share a stream. A moved stream fails its own unit and no other.
    // The plans are pinned because they are first made while the tables are empty.
    await runner.query(`
      create function append_events(
        guard_names text[], guard_generations bigint[], guard_units integer[],
        event_units integer[], event_types text[], event_subjects text[], event_traces text[], event_data text[],
        write_units integer[], write_names text[], write_generations bigint[], write_due timestamptz[],
        write_snapshots text[], write_leases integer[],
        event_time timestamptz, lease_ms integer,
        out head bigint, out moved json
      ) language plpgsql
      set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_hashjoin = off
      set enable_mergejoin = off set enable_bitmapscan = off set jit = off
      as $$
      declare
        failed integer[];
        appended bigint;
      begin
        if cardinality(event_units) > 0 then perform lock_log(); end if;

        select coalesce(array_agg(distinct g.unit), '{}'),
               json_agg(json_build_array(g.name, coalesce(s.generation, 0), s.snapshot::text))
          into failed, moved
          from unnest(guard_names, guard_generations, guard_units) as g (name, generation, unit)
          left join streams s on s.name = g.name
         where coalesce(s.generation, 0) <> g.generation;

        if cardinality(event_units) = 0 then return; end if;
        select coalesce(max(position), 0) into head from events;

        insert into events (position, time, size, type, subject, traceparent, data)
        select head + row_number() over (), event_time, octet_length(e.data), e.type, e.subject, e.trace, e.data::json
          from unnest(event_units, event_types, event_subjects, event_traces, event_data)
            as e (unit, type, subject, trace, data)
         where e.unit <> all (failed);
        get diagnostics appended = row_count;
        if appended = 0 then return; end if;

        with w as (
          select * from unnest(write_units, write_names, write_generations, write_due, write_snapshots, write_leases)
            as w (unit, name, generation, due_at, snapshot, lease)
           where w.unit <> all (failed)
        ), created as (
          insert into streams (name, generation, position, due_at, snapshot)
          select name, 1, head + appended, due_at, snapshot::json from w where generation = 0
        ), changed as (
          update streams s
             set generation = w.generation + 1, position = head + appended, due_at = w.due_at,
                 snapshot = w.snapshot::json
            from w where s.name = w.name and w.generation > 0
        ), released as (
          delete from leases l using w where l.stream = w.name and w.lease = 0
        )
        insert into leases (stream, attempt, expires_at)
        select name, lease, clock_timestamp() + lease_ms * interval '1 ms' from w where lease > 0
        on conflict (stream) do update
          set attempt = excluded.attempt, expires_at = excluded.expires_at, expired = false, progress = null;

        perform pg_notify('midwatch_events', '');
      end $$;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Dropping the event log would lose everything. Restore a backup instead.'));
  }
}
