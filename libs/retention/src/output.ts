import { INSTALLATION } from '#libs/contracts';
import type { EventLog, Sql } from '#libs/event-log';
import { expiryStream } from '#libs/storage';

/** The positions that one statement goes through. */
const SPAN = 2000;
const ENDINGS = ['runner.completed', 'run.cancelled', 'run.refused', 'run.deduplicated'];

/** Deletes the output and transcripts of the runs that ended before `cutoff`, going on from where it last stopped. */
export async function expireOutput(
  sql: Sql,
  log: EventLog,
  { cutoff, passed }: { cutoff: Date; passed: number },
  stopping: AbortSignal,
): Promise<void> {
  const start = (await log.query((read) => read(expiryStream, INSTALLATION)))?.through ?? 0;
  let through = start;
  for (let isOver = false; !isOver && through < passed && !stopping.aborted;) {
    const end = Math.min(through + SPAN, passed);
    const [row] = await sql.query<{ young: number | null }>(
      `with span as (select position, time, type from events where position > $1 and position <= $2),
       young as (select min(position) as position from span where time >= $3),
       runs as (
         select data ->> 'run_id' as run_id from events
         where position > $1 and position < coalesce((select position from young), $2 + 1) and type = any ($4)
       ),
       output as (delete from run_output where run_id = any (array(select run_id from runs))),
       steps as (delete from run_steps where run_id = any (array(select run_id from runs)))
       select position as young from young`,
      [through, end, cutoff, ENDINGS],
    );
    through = row?.young ? row.young - 1 : end;
    isOver = through < end;
  }
  if (through === start) return;
  await log.record({
    type: 'retention.output_expired',
    subject: INSTALLATION,
    data: { until: cutoff.toISOString(), through },
  });
}
