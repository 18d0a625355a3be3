import { Controller, Param, Query } from '@nestjs/common';
import type { Step, Transcript, TranscriptQuery } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import { noSuchRun, runStream } from '#libs/runs';
import { Route, type Paged } from '../http/route';

const PAGE_CHARS = 1024 * 1024;

interface Row {
  attempt: number;
  step: number;
  at: Date;
  /** Null once the page is full. */
  entry: Step | null;
}

@Controller()
export class TranscriptsController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  @Route('GET /api/v1/runners/runs/:run_id/transcript', {
    role: 'read',
    summary: "A skill's prompts, replies and tool calls, oldest first",
    query: 'TranscriptQuery',
    reply: 'Transcript',
  })
  async get(
    @Param('run_id') id: string,
    @Query() { limit, cursor: after = '0-0' }: Paged<TranscriptQuery>,
  ): Promise<Transcript> {
    // Asked first: the steps of a run that has ended are all stored.
    const { phase } = await this.log.query((read) => read(runStream, id));
    if (phase === 'absent') throw noSuchRun(id);
    const rows = await this.database.query<Row>(
      `select attempt, step, at,
         case when sum(chars) over (order by attempt, step) - chars < ${PAGE_CHARS} then entry end as entry
       from run_steps where run_id = $1 and (attempt, step) > ($2, $3) order by attempt, step limit $4`,
      [id, ...after.split('-'), limit + 1],
    );
    const items = rows
      .slice(0, limit)
      .flatMap(({ attempt, step, at, entry }) => (entry ? [{ attempt, step, at: at.toISOString(), ...entry }] : []));
    const last = items.at(-1);
    const cursor = last ? `${last.attempt}-${last.step}` : after;
    const more = rows.length > items.length;
    return { items, next_cursor: more ? cursor : null, cursor, ended: phase === 'ended' && !more };
  }
}
