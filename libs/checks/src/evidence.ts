// What Midwatch's own database knows of a runner's health. It reads the log and the leases, and no read model.
import { allStreams, dueStreams, type Sql } from '#libs/event-log';
import { healthStream, type Health, type RunningAttempt, type Unstarted } from '#libs/health';
import { runbookStream, runnerStream, type Runbook } from '#libs/runs';

export async function currentRunbooks(sql: Sql): Promise<Runbook[]> {
  const runbooks: Runbook[] = [];
  for await (const page of allStreams(sql, runbookStream)) {
    for (const { state } of page) if (state && !state.removed && !state.imported) runbooks.push(state);
  }
  return runbooks;
}

export async function failingRunners(sql: Sql): Promise<Map<string, Health>> {
  const failing = new Map<string, Health>();
  for await (const page of dueStreams(sql, healthStream, new Date())) {
    for (const { id, state } of page) failing.set(id, state);
  }
  return failing;
}

/** Dry runs are left out. */
export async function runningAttempts(sql: Sql, runner: string): Promise<RunningAttempt[]> {
  const rows = await sql.query<{ run_id: string; heard: Date }>(
    `select substr(stream, 5) as run_id,
       greatest((run ->> 'since')::timestamptz, (progress -> 'heartbeat' ->> 'at')::timestamptz) as heard
     from leases, lateral (select snapshot::jsonb as run from streams where name = stream offset 0) s
     where stream like 'run/%' and run ->> 'runner' = $1 and not run ? 'dry_run'`,
    [runner],
  );
  return rows.map(({ run_id, heard }) => ({ run_id, heard: heard.getTime() }));
}

/** For each runner, the oldest of its ready runs and untaken slots that were due by `time`. */
export async function unstartedBy(sql: Sql, time: Date): Promise<Map<string, Unstarted>> {
  const unstarted = new Map<string, Unstarted>();
  for await (const page of dueStreams(sql, runnerStream, time)) {
    for (const { id, state } of page) {
      if (state.next_slot) unstarted.set(id, { run_id: null, pool: state.pool, due: Date.parse(state.next_slot) });
    }
  }
  // Grouped here, since a backlog may hold a hundred thousand runs, each with its input.
  const runs = await sql.query<{ runner: string; run_id: string; pool: string; due_at: Date }>(
    `select distinct on (1) run ->> 'runner' as runner, substr(name, 5) as run_id, run ->> 'pool' as pool, due_at
     from (select name, due_at, snapshot::jsonb as run from streams
           where split_part(name, '/', 1) = 'run' and due_at <= $1 offset 0) due
     where run ->> 'phase' = 'ready' and not run ? 'dry_run' order by 1, due_at`,
    [time],
  );
  for (const { runner, run_id, pool, due_at } of runs) unstarted.set(runner, { run_id, pool, due: due_at.getTime() });
  return unstarted;
}

/** What a runner's real, successful runs have reported as produced. */
export async function producedSince(sql: Sql, runner: string, since: Date): Promise<number> {
  const [row] = await sql.query<{ produced: number | null }>(
    `select sum((data ->> 'produced')::float8) as produced from events
     where type = 'runner.completed' and subject = $1 and data ->> 'status' = 'succeeded' and data -> 'dry_run' is null
       and position > coalesce((select position from events where type = 'runner.completed' and subject = $1 and time < $2
                                order by position desc limit 1), 0)`,
    [runner, since],
  );
  return row?.produced ?? 0;
}
