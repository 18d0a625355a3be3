import { NO_PROGRESS, type Decide, type StreamKind } from '#libs/contracts';
import { deadLetterStream } from '#libs/dead-letters';
import { allStreams, dueStreams, EventLog, leaseOf, type FoundStream, type Sql } from '#libs/event-log';
import { batchStream, noticeStream } from '#libs/incidents';
import { outputStream, WHEN_UNFROZEN } from '#libs/outputs';
import { abandonRun, isOpen, runnerStream, runStream } from '#libs/runs';
import { closeBatch, doubtNotice, doubtOutput, parkLetter, skipMissedSlots, type Doubt } from './doubts';

/** How many of each were ended. */
export interface Settled {
  lost_runs: number;
  runners_with_skipped_slots: number;
  uncertain_outputs: number;
  uncertain_notices: number;
  parked_dead_letters: number;
}

type Pages = AsyncIterable<FoundStream<unknown>[]>;

/** Later than any timer. */
const EVER = new Date(WHEN_UNFROZEN);

/** Ends all that a restored log shows as under way, before any service can take it up. */
export async function settle(sql: Sql, kinds: readonly StreamKind<unknown>[], takenAt: string): Promise<Settled> {
  // No decision here grants a lease.
  const log = new EventLog(sql, kinds, 0);
  const reason = (happened: string): string =>
    `the backup of ${takenAt} was restored, and it may have ${happened} since`;
  const each = async (streams: Pages, decide: Decide<Doubt>, happened: string): Promise<number> => {
    // All are found first: one that gets a new timer would be found again.
    const pages: string[][] = [];
    for await (const page of streams) pages.push(page.map(({ id }) => id));
    let count = 0;
    for (const ids of pages) {
      const decided = await Promise.all(ids.map((id) => log.execute(decide, { id, reason: reason(happened) })));
      count += decided.filter((events) => events.length > 0).length;
    }
    return count;
  };
  const timed = (kind: StreamKind<unknown>): Pages => dueStreams(sql, kind, EVER);

  const lost_runs = await loseRuns(sql, log, reason('finished'));
  const runners_with_skipped_slots = await each(timed(runnerStream), skipMissedSlots, 'run');
  const uncertain_outputs = await each(timed(outputStream), doubtOutput, 'been sent');
  await each(timed(batchStream), closeBatch, 'been sent');
  const uncertain_notices = await each(timed(noticeStream), doubtNotice, 'been sent');
  const parked_dead_letters = await each(allStreams(sql, deadLetterStream), parkLetter, 'been drained');
  return { lost_runs, runners_with_skipped_slots, uncertain_outputs, uncertain_notices, parked_dead_letters };
}

async function loseRuns(sql: Sql, log: EventLog, why: string): Promise<number> {
  let count = 0;
  // A run that waits in line has no timer, so all are looked at.
  for await (const page of allStreams(sql, runStream)) {
    const commands = [];
    for (const { id, state } of page.filter(({ state }) => isOpen(state))) {
      const lease = state.phase === 'running' ? await leaseOf(sql, runStream, id) : undefined;
      commands.push({ run_id: id, progress: lease?.progress ?? NO_PROGRESS, why });
    }
    await Promise.all(commands.map((command) => log.execute(abandonRun, command)));
    count += commands.length;
  }
  return count;
}
