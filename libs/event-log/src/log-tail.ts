import { once } from '#libs/platform';
import type { Database, Session } from './database';
import { eventsAfter, type StoredEvent } from './events';

/** NOTIFY is only a hint, so readers also look this often. */
const POLL_MS = 1000;
const PAGES_KEPT = 4;

/** Follows the end of the log for every reader in a process. Readers that keep up share each query. */
export class LogTail {
  private session: Session | undefined;
  private listen = once(() => this.connect());
  private poll: NodeJS.Timeout | undefined;
  private recent: StoredEvent[][] = [];
  private readonly reading = new Map<number, Promise<StoredEvent[]>>();
  /** Counts the hints that there may be more. */
  private hints = 0;
  /** Where the log ended, when it was read after so many hints. */
  private end = { position: -1, hints: -1 };
  private sleepers: (() => void)[] = [];

  constructor(private readonly database: Database) {}

  /** The events after a position. If there are none it waits up to a second for some, and may give none. */
  async after(position: number): Promise<StoredEvent[]> {
    await this.listen();
    if (this.end.hints === this.hints && position >= this.end.position) {
      await new Promise<void>((resolve) => this.sleepers.push(resolve));
    }
    return this.remembered(position) ?? this.reading.get(position) ?? this.read(position);
  }

  close(): void {
    this.session?.end();
  }

  private remembered(position: number): StoredEvent[] | undefined {
    for (const page of this.recent) {
      const index = position + 1 - (page[0] as StoredEvent).position;
      if (index >= 0 && index < page.length) return index === 0 ? page : page.slice(index);
    }
    return undefined;
  }

  private read(position: number): Promise<StoredEvent[]> {
    const { hints } = this;
    const reading = eventsAfter(this.database, position)
      .then(({ events, last }) => {
        if (events.length > 0) this.recent = [events, ...this.recent.slice(0, PAGES_KEPT - 1)];
        // A reader that is past the end, as after a restore, must not keep the others awake.
        const end = position + events.length;
        if (last && (hints > this.end.hints || end < this.end.position)) this.end = { position: end, hints };
        return events;
      })
      .finally(() => this.reading.delete(position));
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
    session.client.on('notification', this.hint);
    session.ended.addEventListener('abort', () => {
      clearTimeout(this.poll);
      this.poll = undefined;
      // The database may come back restored, with other events at these positions.
      this.recent = [];
      this.listen = once(() => this.connect());
      this.hint();
    });
  }
}
