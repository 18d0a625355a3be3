import pLimit from 'p-limit';
import { once } from '#libs/platform';
import type { Database, Session } from './database';
import { eventsAfter, type StoredEvent } from './events';
import { REWRITTEN } from './rewrite';

/** NOTIFY is only a hint, so readers also look this often. */
const POLL_MS = 3000;
/** How much of the newest events' data is kept for readers that are a little behind. */
const KEPT_CHARS = 8 * 1024 * 1024;
const KEPT_PAGES = 64;

/** Follows the end of the log for every reader in a process. Readers that keep up share each query. */
export class LogTail {
  private session: Session | undefined;
  private listen = once(() => this.connect());
  private poll: NodeJS.Timeout | undefined;
  private recent: { events: StoredEvent[]; chars: number }[] = [];
  private reading = new Map<number, Promise<StoredEvent[]>>();
  /** Counts the hints that there may be more. */
  private hints = 0;
  /** Where the log ended, when it was read after so many hints. */
  private end = { position: -1, hints: -1 };
  private sleepers: (() => void)[] = [];
  private readonly inTurn = pLimit(2);

  constructor(private readonly database: Database) {}

  /**
   * The events after a position: a page, and as many more as are at hand, up to about `most`. If there are none it
   * waits up to three seconds for some, and may give none.
   */
  async after(position: number, most = 1): Promise<StoredEvent[]> {
    await this.waitAt(position);
    let events = await this.pageAfter(position);
    for (let more; events.length < most && (more = this.remembered(position + events.length));)
      events = events.concat(more);
    return events;
  }

  /**
   * A page, for one of a crowd of readers. Those who are behind query in turn, so they never take the connections that the
   * services need, and most find that one before them has read their page.
   */
  async afterInTurn(position: number): Promise<StoredEvent[]> {
    await this.waitAt(position);
    return (
      this.remembered(position) ??
      this.reading.get(position) ??
      this.inTurn(() => (this.isAtEnd(position) ? Promise.resolve([]) : this.pageAfter(position)))
    );
  }

  close(): void {
    this.session?.end();
  }

  /** Drops the events that it keeps, and those being read, since the log's may have been rewritten. */
  forget(): void {
    this.recent = [];
    this.reading = new Map();
  }

  private isAtEnd(position: number): boolean {
    return this.end.hints === this.hints && position >= this.end.position;
  }

  private async waitAt(position: number): Promise<void> {
    await this.listen();
    if (this.isAtEnd(position)) await new Promise<void>((resolve) => this.sleepers.push(resolve));
  }

  private async pageAfter(position: number): Promise<StoredEvent[]> {
    return this.remembered(position) ?? this.reading.get(position) ?? this.read(position);
  }

  private remembered(position: number): StoredEvent[] | undefined {
    for (const { events: page } of this.recent) {
      const index = position + 1 - (page[0] as StoredEvent).position;
      if (index >= 0 && index < page.length) return index === 0 ? page : page.slice(index);
    }
    return undefined;
  }

  private remember(events: StoredEvent[]): void {
    if (events.length === 0) return;
    this.recent.unshift({ events, chars: events.reduce((chars, { json }) => chars + json.length, 0) });
    let chars = 0;
    this.recent = this.recent.filter((page, index) => (chars += page.chars) <= KEPT_CHARS && index < KEPT_PAGES);
  }

  private read(position: number): Promise<StoredEvent[]> {
    const { hints, reading: underWay } = this;
    const reading = eventsAfter(this.database, position)
      .then(({ events, last }) => {
        if (underWay === this.reading) this.remember(events);
        // A reader that is past the end, as after a restore, must not keep the others awake.
        const end = position + events.length;
        if (last && (hints > this.end.hints || end < this.end.position)) this.end = { position: end, hints };
        return events;
      })
      .finally(() => underWay.delete(position));
    this.reading.set(position, reading);
    return reading;
  }

  /** Wakes every reader that is waiting. */
  readonly hint = (): void => {
    this.hints += 1;
    this.poll?.refresh();
    for (const wake of this.sleepers.splice(0)) wake();
  };

  private async connect(): Promise<void> {
    const session = await this.database.session();
    await session.query('listen midwatch_events');
    this.session = session;
    this.poll = setTimeout(this.hint, POLL_MS);
    session.client.on('notification', ({ payload }) => payload === REWRITTEN && this.forget());
    session.client.on('notification', this.database.quiet.broken).on('notification', this.hint);
    this.database.quiet.setListening(true);
    session.ended.addEventListener('abort', () => {
      clearTimeout(this.poll);
      this.poll = undefined;
      this.database.quiet.setListening(false);
      // The database may come back restored, with other events at these positions.
      this.recent = [];
      this.listen = once(() => this.connect());
      this.hint();
    });
  }
}
