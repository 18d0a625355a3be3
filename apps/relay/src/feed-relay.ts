import { FEED_AGE_MS, agreesWithLog, cannotStore, findFeed, publishEvents, recreateFeed, type Feed } from '#libs/bus';
import { startOfRecent } from '#libs/event-log';
import type { Logger } from '#libs/platform';
import { RECHECK_MS, type Duty } from './duty';

/** About as many events as the stream has room for. */
const REFILL_EVENTS = 2_000_000;

/** Publishes the log, in order, to MIDWATCH_EVENTS. The stream's last sequence is its cursor. */
export class FeedRelay {
  /** The stream refused to store a message, as when its files were deleted under the broker. */
  private broken = false;

  constructor(private readonly logger: Logger) {}

  async relay(duty: Duty): Promise<number> {
    const { link, tail, onDuty } = duty;
    const feed = await this.attach(duty);
    let checkedAt = Date.now();
    while (onDuty()) {
      const events = await tail.after(feed.position);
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
    }
    return 0;
  }

  private async attach({ link, sql }: Duty): Promise<Feed> {
    const found = await findFeed(link);
    if (found && !this.broken && (await agreesWithLog(link, sql, found))) return found;
    if (found) this.logger.warn('The event stream is damaged or does not match the log, so it is being made again.');
    const feed = await recreateFeed(link, await startOfRecent(sql, REFILL_EVENTS, FEED_AGE_MS));
    this.broken = false;
    return feed;
  }
}
