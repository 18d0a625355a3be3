import { findFeed, type Broker } from '#libs/bus';
import { Refusal, type Erased, type LoggedEvent } from '#libs/contracts';
import {
  Outage,
  headOf,
  lines,
  lockCursor,
  parseEvent,
  rewriteLog,
  textArray,
  type Database,
  type EventLog,
  type Sql,
} from '#libs/event-log';
import { pagesOfLog } from '../log-pages';
import { appendRecord, projectorReaches, reaches, type Operation } from '../operation';
import { Refold } from './refold';
import { requireKnown, retire } from './retire';
import { Eraser, wordPattern } from './rewrite';

const MENTIONS_LISTED = 10;

interface Servers {
  database: Database;
  log: EventLog;
  broker: Broker;
}

/** Takes a runner or a monitor out of everything. All that it does to the database's history is one transaction. */
export async function erase({ database, log, broker }: Servers, name: string, operation: Operation): Promise<Erased> {
  await log.query((read) => requireKnown(read, name));
  const session = await database.session();
  try {
    const locked = await session.query("select 1 where pg_try_advisory_lock(hashtext('midwatch replay'))");
    if (locked.length === 0)
      throw new Refusal('conflict', 'A replay, retention or another erasure is under way. Wait for it to end.');
    await requireProjector(session, await headOf(session));
    await retire(session, log, { name, by: operation.by }, operation.interrupted);

    const erasure = new Erasure(session, name, operation);
    await session.query("set temp_buffers = '64MB'; set jit = off; begin");
    const position = await rewriteLog(session, 'erasure', () => erasure.perform());
    operation.interrupted.throwIfAborted();
    await session.query('commit');

    // The old rows stay in their pages until a vacuum, and the planner's statistics quote common values.
    await session.query('vacuum (analyze, skip_locked)');
    return { name, ...erasure.tally, streams_cleared: await feedIsMadeAgain(broker, position, operation) };
  } finally {
    // Ending the session frees the lock too, but only after the caller may have asked for the next erasure.
    await session.query('rollback; select pg_advisory_unlock_all()').catch(() => undefined);
    session.end();
  }
}

class Erasure {
  readonly tally = { erased: 0, rewritten: 0, mentions: 0, mentioned_at: [] as number[] };
  private readonly eraser: Eraser;
  private readonly refold: Refold;

  constructor(
    private readonly sql: Sql,
    private readonly name: string,
    private readonly operation: Operation,
  ) {
    this.eraser = new Eraser(name);
    this.refold = new Refold(sql, operation.kinds);
  }

  /** Gives the position of its record. Appends go on until all but the log's newest events are dealt with. */
  async perform(): Promise<number> {
    const { sql, name, refold } = this;
    await refold.create();
    const first = await headOf(sql);
    await this.rewrite(0, first);
    await this.eraseTexts();

    await sql.query('select lock_log()');
    const head = await headOf(sql);
    const changesBefore = this.tally.erased + this.tally.rewritten;
    await this.rewrite(first, head);
    if (this.tally.erased + this.tally.rewritten > changesBefore) await this.eraseTexts();
    // It must hold no event from before the rewrite that it has yet to apply.
    await requireProjector(sql, head);
    await lockCursor(sql, 'projector');
    await refold.publish(head);
    const { erased, rewritten } = this.tally;
    await appendRecord(sql, { type: 'erasure.recorded', data: { name, erased, rewritten, by: this.operation.by } });
    return head + 1;
  }

  private async rewrite(after: number, through: number): Promise<void> {
    const { name, eraser, tally } = this;
    for await (const page of pagesOfLog(this.sql, after, through)) {
      const changes: [LoggedEvent, LoggedEvent][] = [];
      for (const stored of page) {
        if (stored.subject !== name && !stored.json.toLowerCase().includes(name)) continue;
        const before = parseEvent(stored);
        const event = eraser.rewrite(before);
        if (event !== before) changes.push([before, event]);
        if (event !== before) tally[event.type === 'event.erased' ? 'erased' : 'rewritten'] += 1;
        const isMention = !/^(erasure\.recorded|event\.erased)$/.test(event.type) && eraser.isIn(event.data);
        if (isMention && ++tally.mentions <= MENTIONS_LISTED) tally.mentioned_at.push(event.position);
      }
      if (changes.length > 0) await this.store(changes);
      this.report('rewriting', (page.at(-1) as { position: number }).position, through);
    }
    await this.refold.catchUp(through, (position) => this.report('folding', position, through));
  }

  private async store(changes: [LoggedEvent, LoggedEvent][]): Promise<void> {
    const column = (cell: (event: LoggedEvent) => string | number): string => lines(changes.map(([, to]) => cell(to)));
    await this.sql.query(
      `update events e set type = c.type, subject = c.subject, data = c.data::json, size = octet_length(c.data)
       from unnest(${textArray(1, 'bigint')}, ${textArray(2)}, ${textArray(3)}, ${textArray(4)})
         as c (position, type, subject, data)
       where e.position = c.position and e.position between $5 and $6`,
      [
        column(({ position }) => position),
        column(({ type }) => type),
        column(({ subject }) => subject),
        column(({ data }) => JSON.stringify(data)),
        changes[0]?.[0].position,
        changes.at(-1)?.[0].position,
      ],
    );
    await this.refold.touch(changes);
  }

  /** Its runs' output and transcripts go. In other runs' the name is covered, letter for letter, so offsets hold. */
  private async eraseTexts(): Promise<void> {
    const { sql, name } = this;
    const itsRuns = `select substr(name, 5) from (${this.refold.gone}) gone where name ^@ 'run/'`;
    await sql.query(
      `analyze touched, ${this.refold.snapshots.table};
       delete from run_output where run_id in (${itsRuns}); delete from run_steps where run_id in (${itsRuns})`,
    );
    const values = [name, wordPattern(name), '*'.repeat(name.length)];
    const has = (text: string): string => `case when strpos(lower(${text}), $1) > 0 then ${text} ~* $2 end`;
    await sql.query(`update run_output set text = regexp_replace(text, $2, $3, 'gi') where ${has('text')}`, values);
    await sql.query(
      `update run_steps set entry = jsonb_set(entry, '{text}', to_jsonb(regexp_replace(entry ->> 'text', $2, $3, 'gi')))
       where ${has("(entry ->> 'text')")}`,
      values,
    );
  }

  private report(step: string, done: number, total: number): void {
    this.operation.interrupted.throwIfAborted();
    this.operation.onProgress(step, done, total);
  }
}

async function requireProjector(sql: Sql, position: number): Promise<void> {
  if (await projectorReaches(sql, position)) return;
  throw new Outage('An erasure needs the projector, which is not moving. Check that it runs: `midwatch doctor`.');
}

/** The relay does that by itself when it meets the record, so a crash here leaves nothing undone. */
function feedIsMadeAgain(broker: Broker, record: number, { onProgress }: Operation): Promise<boolean> {
  const look = async (): Promise<number> => {
    const feed = await broker
      .link()
      .then(findFeed)
      .catch(() => undefined);
    return feed ? Math.min(feed.position, feed.madeAt >= record ? record : record - 1) : 0;
  };
  return reaches(record, look, (reached) => onProgress('publishing', reached, record));
}
