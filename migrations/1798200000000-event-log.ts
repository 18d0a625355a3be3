import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EventLog1798200000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table events (
        position bigint primary key,
        time timestamptz not null,
        size integer not null,
        version smallint not null default 1,
        imported boolean not null default false,
        type text collate "C" not null,
        subject text collate "C" not null,
        traceparent text not null,
        data json not null
      );
      create index events_completions on events (subject, position) where type = 'runner.completed';
      create index events_batches on events (time) where type = 'attempts.recorded';

      create function refuse_change() returns trigger language plpgsql as $$
      begin
        raise exception 'The event log is append-only: % is refused.', tg_op;
      end $$;
      -- The one way past. It names the transaction that opened it, so no setting can leave it open for another.
      create function unseal_log(reason text) returns void language sql as
        $$ select set_config('midwatch.unsealed', reason || ' ' || pg_current_xact_id(), true) $$;
      create function is_unsealed(reason text) returns boolean language sql as
        $$ select coalesce(current_setting('midwatch.unsealed', true) = reason || ' ' || pg_current_xact_id(), false) $$;
      create trigger append_only before update on events for each statement
        when (not is_unsealed('erasure') and not is_unsealed('retention')) execute function refuse_change();
      create trigger kept before delete on events for each statement
        when (not is_unsealed('retention')) execute function refuse_change();
      create trigger in_place before update of position, time or truncate on events
        for each statement execute function refuse_change();
      alter table events enable always trigger append_only, enable always trigger kept, enable always trigger in_place;

      -- One row for each stream. "position" is the log's head when it was last written, and "due_at" is its timer.
      create table streams (
        name text collate "C" primary key,
        generation bigint not null,
        position bigint not null,
        due_at timestamptz,
        snapshot text
      ) with (fillfactor = 80);
      create index streams_due on streams (split_part(name, '/', 1), due_at) where due_at is not null;

      -- The last generation of each stream whose very name had to be erased.
      create table erased_streams (hash bytea primary key, generation bigint not null);

      create table leases (
        stream text collate "C" primary key,
        attempt integer not null,
        expires_at timestamptz not null,
        expired boolean not null default false,
        progress json
      ) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

      -- How far each service has consumed.
      create table cursors (service text primary key, position bigint not null);
      -- The matcher's is apart, since it lags by design while no runner listens.
      create table matcher_cursor (position bigint primary key);
      insert into matcher_cursor values (0);

      create function lock_log() returns void language sql as 'select pg_advisory_xact_lock(1836540023, 0)';
    `);

    // A unit is the commands of one group that share a stream. A moved stream fails its own unit and no other.
    // The plans are pinned: one that was made while a table was empty would scan all of it for each row.
    await runner.query(`
      create function append_events(
        units integer[], names text[], generations bigint[], snapshots text[], timers timestamptz[], leased integer[],
        event_units integer[], event_types text[], event_subjects text[], event_traces text[], event_data text[],
        event_time timestamptz, lease_ms integer
      ) returns json language plpgsql
      set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_hashjoin = off
      set enable_mergejoin = off set enable_bitmapscan = off set enable_memoize = off set enable_indexscan = on
      set jit = off
      as $$
      declare
        failed integer[];
        moved json;
        places tid[];
        head bigint;
        appended bigint;
      begin
        if cardinality(event_units) > 0 then perform lock_log(); end if;

        select coalesce(array_agg(distinct unit) filter (where has_moved), '{}'),
               json_agg(json_build_array(number, generation, coalesce(octet_length(snapshot), 0), snapshot::json))
                 filter (where has_moved),
               array_agg(place order by number)
          into failed, moved, places
          from (
            select g.unit, g.number, s.snapshot, s.ctid as place, coalesce(s.generation, 0) as generation,
                   coalesce(s.generation, 0) <> g.generation as has_moved
              from unnest(units, names, generations) with ordinality as g (unit, name, generation, number)
              left join streams s on s.name = g.name
          ) guards;
        if cardinality(event_units) = 0 then return moved; end if;

        select coalesce(max(position), 0) into head from events;
        insert into events (position, time, size, type, subject, traceparent, data)
        select head + row_number() over (), event_time, octet_length(data), type, subject, trace, data::json
          from (
            select unnest(event_units) as unit, unnest(event_types) as type, unnest(event_subjects) as subject,
                   unnest(event_traces) as trace, unnest(event_data) as data
          ) e
         where unit <> all (failed);
        get diagnostics appended = row_count;
        if appended = 0 then return moved; end if;

        delete from leases where stream = any (array(
          select name from unnest(units, names, leased) as w (unit, name, lease) where lease = 0 and unit <> all (failed)
        ));

        -- Every writer of streams holds the log's lock, so each row is still where the guard found it. With no index
        -- to scan either, the only way left to the planner is to go straight there.
        set local enable_indexscan = off;
        with w as (
          select * from (
            select unnest(units) as unit, unnest(names) as name, unnest(places) as place,
                   unnest(snapshots) as snapshot, unnest(timers) as due_at, unnest(leased) as lease
          ) w where snapshot is not null and unit <> all (failed)
        ), created as (
          insert into streams (name, generation, position, due_at, snapshot)
          select name, 1, head + appended, due_at, snapshot from w where place is null
        ), changed as (
          update streams s
             set generation = s.generation + 1, position = head + appended, due_at = w.due_at, snapshot = w.snapshot
            from w where s.ctid = w.place
        )
        insert into leases (stream, attempt, expires_at)
        select name, lease, clock_timestamp() + lease_ms * interval '1 ms' from w where lease > 0
        on conflict (stream) do update
          set attempt = excluded.attempt, expires_at = excluded.expires_at, expired = false, progress = null;

        -- A stream that is made again goes on from there, or a snapshot cached before the erasure could pass its guard.
        set local enable_indexscan = on;
        if exists (select from erased_streams order by hash) then
          update streams s set generation = e.generation + 1
            from unnest(names, places) as w (name, place), erased_streams e
           where w.place is null and e.hash = sha256(convert_to(w.name, 'UTF8')) and s.name = w.name and s.generation = 1;
        end if;

        perform pg_notify('midwatch_events', '');
        return moved;
      end $$;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Dropping the event log would lose everything. Restore a backup instead.'));
  }
}
