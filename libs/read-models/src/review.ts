// The facts of a review. They come from the log and its snapshots, so a review comes even without the projector.
import { INSTALLATION, type DeadLetter, type RunnerDefinition } from '#libs/contracts';
import { deadLetterStream } from '#libs/dead-letters';
import { allStreams, type EventLog, type Sql } from '#libs/event-log';
import { incidentStream } from '#libs/incidents';
import { wholeNumberVariable } from '#libs/platform';
import {
  NO_TALLY,
  TO_DOS_LISTED,
  allHealthyText,
  periodStream,
  reviewText,
  type Period,
  type Review,
  type ReviewFacts,
  type Tally,
} from '#libs/reviews';
import { readSettings, runbookStream } from '#libs/runs';
import { vitalsOf } from './vitals';

export * from './incidents';

const DAY_MS = 86_400_000;
/** However busy the period was, no statement nears its time limit. */
const EVENTS_PER_QUERY = 250_000;
const ENDED_LETTERS: DeadLetter['status'][] = ['drained', 'discarded'];
const STATES = "(select snapshot::jsonb as state from streams where name > $1 || '/' and name < $1 || '0') states";

export function reviewIntervalMs(): number {
  return wholeNumberVariable('MIDWATCH_DIGEST_INTERVAL_MS', 7 * DAY_MS, 1000, 366 * DAY_MS);
}

export async function currentPeriod(sql: Sql, log: EventLog): Promise<Period> {
  const period = await log.query((read) => read(periodStream, INSTALLATION));
  return period ?? { from: (await firstStart(sql)).toISOString(), after: 0, earlier: null };
}

export async function composeReview(sql: Sql, log: EventLog, period: Period, end: Date): Promise<Review> {
  const [last] = await sql.query<{ position: number }>(
    'select position from events where position > $1 and time <= $2 order by position desc limit 1',
    [period.after, end],
  );
  const through = last?.position ?? period.after;
  const definitions: RunnerDefinition[] = [];
  for await (const runbooks of allStreams(sql, runbookStream)) {
    for (const { state } of runbooks) if (state && !state.removed) definitions.push(state.definition);
  }
  const span = { from: period.from, until: end.toISOString() };
  const vitals = await vitalsOf(sql);
  const text = reviewText({
    ...span,
    vitals,
    definitions,
    budget: (await log.query(readSettings)).budget,
    tallies: await tally(sql, period.after, through),
    earlier: period.earlier === null ? null : await tally(sql, period.earlier, period.after),
    deadLetters: await openDeadLetters(sql),
    unfinished: await unfinishedEntries(sql),
  });
  return { ...span, through, text, allHealthy: allHealthyText(vitals) };
}

/** Whoever asks first settles it. A log that is older than the record has the answer in its first event. */
async function firstStart(sql: Sql): Promise<Date> {
  const [known] = await sql.query<{ at: Date }>("select at from contacts where name = 'first start'");
  if (known) return known.at;
  await sql.query(
    `insert into contacts values ('first start', coalesce((select time from events where position = 1 and not imported), $1))
     on conflict do nothing`,
    [new Date()],
  );
  return firstStart(sql);
}

async function tally(sql: Sql, after: number, through: number): Promise<Map<string, Tally>> {
  const tallies = new Map<string, Tally>();
  for (let start = after; start < through; start += EVENTS_PER_QUERY) {
    const rows = await sql.query<Tally & { subject: string }>(
      `select subject,
              count(*) filter (where type = 'runner.completed') as runs,
              count(*) filter (where type = 'runner.completed' and status not in ('succeeded', 'cancelled')) as failed,
              count(*) filter (where type = 'run.refused') as refused,
              count(*) filter (where type = 'runner.completed' and attempt > 1) as retried,
              coalesce(sum(cost_usd), 0) as cost_usd
         from events, json_to_record(data) as fields (status text, attempt integer, cost_usd float8)
        where position > $1 and position <= $2 and type in ('runner.completed', 'run.requeued', 'run.refused')
          and not imported
        group by subject`,
      [start, Math.min(start + EVENTS_PER_QUERY, through)],
    );
    for (const { subject, ...part } of rows) {
      const before = tallies.get(subject) ?? NO_TALLY;
      for (const key of Object.keys(part) as (keyof Tally)[]) part[key] += before[key];
      tallies.set(subject, part);
    }
  }
  return tallies;
}

async function openDeadLetters(sql: Sql): Promise<Map<string, number>> {
  const rows = await sql.query<{ subject: string; depth: number }>(
    `select state ->> 'subject' as subject, count(*) as depth from ${STATES}
      where state ->> 'status' <> all ($2) group by 1`,
    [deadLetterStream.name, ENDED_LETTERS],
  );
  return new Map(rows.map(({ subject, depth }) => [subject, depth]));
}

async function unfinishedEntries(sql: Sql): Promise<ReviewFacts['unfinished']> {
  const oldest = await sql.query<{ incident_id: string; subject: string; symptom: string; count: number }>(
    `select incident_id, subject, symptom, count(*) over ()
       from ${STATES}, jsonb_to_record(state -> 'incident')
            as incident (incident_id text, subject text, symptom text, paged boolean, opened_at text)
      where paged and (state ->> 'fix' is null or state ->> 'prevention' is null)
      order by opened_at, incident_id limit $2`,
    [incidentStream.name, TO_DOS_LISTED],
  );
  return { count: oldest[0]?.count ?? 0, oldest };
}
