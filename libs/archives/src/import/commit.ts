// The part of an import that holds the log's lock.
import { Refusal, type LoggedEvent } from '#libs/contracts';
import { lines, textArray, type Sql } from '#libs/event-log';
import type { Operation } from '../operation';
import { PrivateSnapshots } from '../snapshots';
import { positionsIn, withNewPositions, type NewPlace } from './positions';
import type { Stage } from './stage';

const LATE_EVENTS = 1000;
const LATE_BYTES = 4 * 1024 * 1024;
const EVENTS_PER_INSERT = 100_000;
const NAMES_LISTED = 10;

/** Runners and monitors share one set of names, and a removed one still has its history. */
export async function refuseCollisions({ sql, snapshots }: Stage): Promise<void> {
  const taken = await sql.query<{ name: string }>(
    `select distinct split_part(staged.name, '/', 2) as name from ${snapshots.table} staged
     where (staged.name ^@ 'runbook/' or staged.name ^@ 'monitor-file/') and exists (
       select from streams where snapshot is not null
         and name in ('runbook/' || split_part(staged.name, '/', 2), 'monitor-file/' || split_part(staged.name, '/', 2))
     ) order by 1 limit ${NAMES_LISTED + 1}`,
  );
  if (taken.length > 0) {
    const names = taken.map(({ name }, index) => (index < NAMES_LISTED ? name : 'more')).join(', ');
    throw conflict(`has a history under these names already: ${names}`, ', or `midwatch erase` each of them first');
  }
  const [skill] = await sql.query<{ name: string }>(
    `select substr(name, 7) as name from ${snapshots.table} staged join streams using (name)
     where name ~ '^skill/[^/]+/\\d+$' and staged.name ^@ 'skill/'
       and staged.snapshot::json ->> 'hash' <> streams.snapshot::json ->> 'hash' limit 1`,
  );
  if (skill) throw conflict(`has other files as the skill ${skill.name.replace('/', '@')}`);
}

function conflict(problem: string, remedy = ''): Refusal {
  return new Refusal('conflict', `This installation ${problem}. Import into an empty one${remedy}.`);
}

/** Moves the stage into the log, after `base`. Only the snapshots of its own kinds are left in it by now. */
export async function moveIntoLog(stage: Stage, base: number, operation: Operation): Promise<void> {
  const { sql, snapshots, events } = stage;
  // A notice about several subjects outlives the erasure of them all. Once it is over, a copy may start its stream anew.
  const [shared] = await sql.query<{ name: string }>(
    `select name from ${snapshots.table} join streams using (name)
     where streams.snapshot is not null and not (name ^@ 'notice/grp_' and streams.due_at is null) limit 1`,
  );
  if (shared) throw conflict(`has the archive's ${shared.name.replace('/', ' ')} already`);

  const late = new PrivateSnapshots(sql, 'late_streams');
  await late.create();
  for await (const page of lateEvents(sql)) {
    operation.interrupted.throwIfAborted();
    await late.fold(stage.lateKinds, await renumber(sql, page, base), 'streams');
  }
  for (let after = 0, done = 0; done < events;) {
    operation.interrupted.throwIfAborted();
    operation.onProgress('appending', done, events);
    const [moved] = await sql.query<{ position: number; number: number }>(
      `with next as (select * from staged_events where position > $2 order by position limit ${EVENTS_PER_INSERT}),
       appended as (
         insert into events (position, time, size, imported, type, subject, traceparent, data)
         select $1 + number, time, octet_length(data), true, type, subject, traceparent, data::json from next
       )
       select max(position) as position, max(number) as number from next`,
      [base, after],
    );
    ({ position: after, number: done } = moved as { position: number; number: number });
  }
  operation.onProgress('appending', events, events);
  await snapshots.publish(base + events);
  await late.publish(base + events);
}

/** It needs no lock. Text of a run that the archive does not have could never be erased, so it stays out. */
export async function moveTexts({ sql, snapshots }: Stage): Promise<void> {
  const ofItsRuns = `where 'run/' || run_id in (select name from ${snapshots.table}) on conflict do nothing`;
  await sql.query(
    `insert into run_output select * from staged_output ${ofItsRuns};
     insert into run_steps select * from staged_steps ${ofItsRuns}`,
  );
}

async function* lateEvents(sql: Sql): AsyncGenerator<LoggedEvent[]> {
  for (let after = 0; ;) {
    const page = await sql.query<Omit<LoggedEvent, 'time'> & { number: number; time: Date }>(
      `select number, position, time, type, subject, traceparent, data::json from (
         select *, sum(octet_length(data)) over (order by number) - octet_length(data) as before
         from (select * from staged_events where late and number > $1 order by number limit ${LATE_EVENTS}) next
       ) sized where before < ${LATE_BYTES} order by number`,
      [after],
    );
    const last = page.at(-1);
    if (!last) return;
    yield page.map((row) => ({ ...row, time: row.time.toISOString(), imported: true }) as LoggedEvent);
    after = last.number;
  }
}

/** Gives the positions that these events name their new values, in the stage too. */
async function renumber(sql: Sql, events: LoggedEvent[], base: number): Promise<LoggedEvent[]> {
  const named = [...new Set(events.flatMap(positionsIn))];
  if (named.length === 0) return events;
  const found = await sql.query<{ named: number; position: number; number: number }>(
    `select named, position, number from unnest($1::bigint[]) as named,
       lateral (select position, number from staged_events where position <= named order by position desc limit 1) e`,
    [named],
  );
  const places = new Map(found.map((row) => [row.named, row]));
  const placeOf: NewPlace = (position) => {
    const place = places.get(position);
    return { position: base + (place?.number ?? 0), exact: place?.position === position };
  };
  const renumbered = events.map((event) => withNewPositions(event, placeOf));
  const changed = renumbered.filter((event, index) => event !== events[index]);
  await sql.query(
    `update staged_events e set type = c.type, subject = c.subject, data = c.data
     from unnest($1::bigint[], ${textArray(2)}, ${textArray(3)}, ${textArray(4)}) as c (position, type, subject, data)
     where e.position = c.position`,
    [
      changed.map(({ position }) => position),
      lines(changed.map(({ type }) => type)),
      lines(changed.map(({ subject }) => subject)),
      lines(changed.map(({ data }) => JSON.stringify(data))),
    ],
  );
  return renumbered;
}
