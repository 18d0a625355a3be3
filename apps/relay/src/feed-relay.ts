import { setTimeout as delay } from 'node:timers/promises';
import {
  FEED_AGE_MS,
  agreesWithLog,
  cannotStore,
  findFeed,
  ifThere,
  publishEvents,
  recreateFeed,
  type Feed,
  type Link,
} from '#libs/bus';
import { EVENTS_STREAM } from '#libs/contracts';
import { headOf, parseEvent, startOfRecent, type LogTail, type StoredEvent } from '#libs/event-log';
import type { Logger } from '#libs/platform';
import { RECHECK_MS, type Duty } from './duty';

/** About as many events as the stream has room for. */
const REFILL_EVENTS = 2_000_000;
/** Seldom, since the broker loads a whole file to read one message. */
const READ_BACK_MS = 15_000;

/** Routine events wait this long for company. That keeps the consumers out of the way of a run that is starting. */
const LINGER_MS = 15;
/** While more keep coming they wait longer, since a consumer's cost is mostly for each batch. */
const MOST_LINGERS = 6;
const WORTH_A_TRIP = 500;

function isRoutine(event: StoredEvent): boolean {
  if (event.type === 'runner.completed') return parseEvent<typeof event.type>(event).data.status === 'succeeded';
  return event.type.startsWith('run.');
}

async function nextPage(tail: LogTail, position: number): Promise<StoredEvent[]> {
  let events = await tail.after(position);
  for (let lingers = 0, before = 0; lingers < MOST_LINGERS && events.length > before; lingers++) {
    if (events.length >= WORTH_A_TRIP || !events.every(isRoutine)) break;
    before = events.length;
    await delay(LINGER_MS);
    events = await tail.after(position, WORTH_A_TRIP);
  }
  return events;
}

/** Publishes the log, in order, to MIDWATCH_EVENTS. The stream's last sequence is its cursor. */
export class FeedRelay {
  /** The stream refused to store a message, as when its files were deleted under the broker. */
  private broken = false;

  constructor(private readonly logger: Logger) {}

  async relay(duty: Duty): Promise<number> {
    const { link, tail, onDuty } = duty;
    const feed = await this.attach(duty);
    let checkedAt = Date.now();
    let readBackAt = checkedAt;
    const start = feed.position;
    while (onDuty()) {
      const page = await nextPage(tail, feed.position);
      if (page.some(({ type, position }) => type === 'erasure.recorded' && position > feed.madeAt)) {
        // A new stream, since deleting messages would leave their bytes in the broker's files.
        await this.recreate(duty, ((await findFeed(link)) ?? feed).gone);
        break;
      }
      // Only a page's last publish is answered. One event alone tells a damaged store from a wrong sequence.
      const events = feed.position === start ? page.slice(0, 1) : page;
      try {
        await publishEvents(link, feed, events);
      } catch (error) {
        this.broken = cannotStore(error);
        throw error;
      }
      feed.position += events.length;
      if (Date.now() - checkedAt < RECHECK_MS) continue;
      const found = await findFeed(link);
      if (found?.created !== feed.created || found.position !== feed.position) break;
      checkedAt = Date.now();
      if (checkedAt - readBackAt < READ_BACK_MS) continue;
      if (await lostItsFiles(link)) break;
      readBackAt = checkedAt;
    }
    return 0;
  }

  private async attach(duty: Duty): Promise<Feed> {
    const { link, sql } = duty;
    const found = await findFeed(link);
    if (found && !this.broken && !(await lostItsFiles(link)) && (await agreesWithLog(link, sql, found))) return found;
    if (found) this.logger.warn('The event stream is damaged or does not match the log, so it is being made again.');
    return this.recreate(duty, await startOfRecent(sql, REFILL_EVENTS, FEED_AGE_MS));
  }

  private async recreate({ link, sql, tail }: Duty, base: number): Promise<Feed> {
    const head = await headOf(sql);
    tail.forget();
    const feed = await recreateFeed(link, base, head);
    this.broken = false;
    return feed;
  }
}

/** A broker whose files were deleted goes on counting the messages, and can read none that it has not cached. */
async function lostItsFiles({ manager: { streams } }: Link): Promise<boolean> {
  const { first_seq: seq, messages } = (await streams.info(EVENTS_STREAM)).state;
  if (messages === 0 || (await ifThere(streams.getMessage(EVENTS_STREAM, { seq })))) return false;
  // It may have aged out just now.
  return (await streams.info(EVENTS_STREAM)).state.first_seq === seq;
}
