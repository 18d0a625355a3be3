import { Controller, Param, Query } from '@nestjs/common';
import { Refusal, type DeadLetter, type DeadLetterPage, type Decide, type PageQuery, type Read } from '#libs/contracts';
import {
  deadContentStream,
  deadLetterStream,
  discardLetter,
  isOpenLetter,
  readLetter,
  retryLetter,
  showLetter,
  type LetterByHand,
} from '#libs/dead-letters';
import { Database, EventLog, statesOf, timersAfter, type Timer } from '#libs/event-log';
import { By, Route, type Paged } from '../http/route';

/** A page ends early once its items pass this size. */
const PAGE_BYTES = 4 * 1024 * 1024;

function cursorAt({ id, due_at }: Timer): string {
  return `${due_at.getTime()}-${id}`;
}

function timerIn(cursor: string | undefined): Timer | undefined {
  if (cursor === undefined) return undefined;
  const [, ms, id] = /^(\d{1,14})-(\w+)$/.exec(cursor) ?? [];
  if (id === undefined) throw new Refusal('invalid', 'That cursor is not one of this list. Pass its `next_cursor`.');
  return { id, due_at: new Date(Number(ms)) };
}

@Controller()
export class DeadLettersController {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  @Route('GET /api/v1/dead-letters', {
    role: 'read',
    summary: 'Open dead letters, oldest first',
    query: 'PageQuery',
    reply: 'DeadLetterPage',
  })
  async list(@Query() { limit, cursor }: Paged<PageQuery>): Promise<DeadLetterPage> {
    const found = await timersAfter(this.database, deadContentStream, limit + 1, timerIn(cursor));
    const page: Timer[] = [];
    let bytes = 0;
    for (const timer of found.slice(0, limit)) {
      page.push(timer);
      bytes += timer.bytes;
      if (bytes > PAGE_BYTES) break;
    }
    const ids = page.map(({ id }) => id);
    const contents = await statesOf(this.database, deadContentStream, ids);
    const letters = await statesOf(this.database, deadLetterStream, ids);
    const items = letters.flatMap((letter, index) =>
      letter && isOpenLetter(letter) ? showLetter(letter, contents[index] ?? null) : [],
    );
    const last = page.at(-1);
    return { items, next_cursor: last && found.length > page.length ? cursorAt(last) : null };
  }

  @Route('POST /api/v1/dead-letters/:dead_letter_id/retry', {
    role: 'operate',
    summary: 'Drain a dead letter now, even a parked one',
    reply: 'DeadLetter',
  })
  retry(@Param('dead_letter_id') dead_letter_id: string, @By() by: string): Promise<DeadLetter> {
    return this.byHand(retryLetter, { dead_letter_id, by });
  }

  @Route('POST /api/v1/dead-letters/:dead_letter_id/discard', {
    role: 'operate',
    summary: 'Close a dead letter without draining it',
    reply: 'DeadLetter',
  })
  discard(@Param('dead_letter_id') dead_letter_id: string, @By() by: string): Promise<DeadLetter> {
    return this.byHand(discardLetter, { dead_letter_id, by });
  }

  private byHand(decide: Decide<LetterByHand>, command: LetterByHand): Promise<DeadLetter> {
    const id = command.dead_letter_id;
    const reply = (read: Read): DeadLetter => showLetter(readLetter(read, id), read(deadContentStream, id));
    return this.log.execute(decide, command, { reply });
  }
}
