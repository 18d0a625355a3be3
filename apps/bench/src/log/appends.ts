import assert from 'node:assert';
import { INSTALLATION } from '#libs/contracts';
import type { EventLog } from '#libs/event-log';
import { triggerRun } from '#libs/runs';
import { sql } from '#libs/testing';
import type { Measure } from '../measure';
import { plainInsert } from '../monitors/storage';
import { concurrently, perSecond } from '../timing';
import { newRun, withLog } from './seed';

const QUEUED = 'Midwatch, each event a decision that starts a stream';
const RECORDED = 'Midwatch, events that belong to no stream';
const INSERT = 'plain 500-row INSERT';
const EVENTS = 100_000;
/** As many callers as the INSERT has rows. Each appends one event, and waits for its commit. */
const CALLERS = 500;

/** The log alone, on an empty database, as the INSERT is: no service reads what is appended. */
function appending(append: (log: EventLog, index: number) => Promise<unknown>): Measure['contenders'][string] {
  return (midwatch) =>
    midwatch.withDatabase((url) =>
      withLog(url, async (log) => {
        const head = async (): Promise<number> =>
          Number((await sql<{ count: number }>(url, 'select count(*) from events'))[0]?.count);
        const before = await head();
        let appended = 0;
        const rate = await perSecond(EVENTS, (count) => concurrently(count, CALLERS, () => append(log, appended++)));
        assert.equal(await head(), before + appended, 'Not every event was appended exactly once.');
        return rate;
      }),
    );
}

export const APPENDS_MEASURE: Measure = {
  name: 'appends',
  title: 'Events appended a second',
  contenders: {
    [QUEUED]: appending((log, index) => log.execute(triggerRun, newRun(index))),
    [RECORDED]: appending((log, index) =>
      log.record({ type: 'secret.saved', subject: INSTALLATION, data: { name: `SECRET_${index}`, by: 'owner' } }),
    ),
    [INSERT]: (midwatch) => midwatch.withDatabase((url) => plainInsert(url, EVENTS)),
  },
  comparisons: [
    { ours: RECORDED, theirs: INSERT, goal: 0.6, label: 'Appends, against a plain INSERT' },
    { ours: QUEUED, theirs: INSERT, goal: 0.6, label: 'Appends that each start a stream, against the same' },
  ],
};
