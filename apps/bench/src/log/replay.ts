import assert from 'node:assert';
import { withSession } from '#libs/testing';
import type { Measure } from '../measure';
import { OPTIONS } from '../options';
import { replayAll, withHistory } from './seeded';

const OURS = 'Midwatch, everything rebuilt, compared and swapped';
const READING = 'reading and parsing the log with `pg`';
const PAGE = 5000;

/** Gives the number of events. The driver parses each one's JSON, and is spared its slow parsing of times. */
function readLog(url: string): Promise<number> {
  return withSession(url, async (client) => {
    for (let read = 0; ;) {
      const { rows } = await client.query<{ data: object }>({
        name: 'page',
        text: `select position, time::text, type, subject, traceparent, data from events where position > $1 order by position limit ${PAGE}`,
        values: [read],
      });
      if (rows.length === 0) return read;
      assert.equal(typeof rows[0]?.data, 'object');
      read += rows.length;
    }
  });
}

/** The second of two passes, so that both contenders find the log in memory and their code compiled. */
async function eventsPerSecond(pass: () => Promise<number>): Promise<number> {
  await pass();
  const start = performance.now();
  return ((await pass()) / (performance.now() - start)) * 1000;
}

export const REPLAY_MEASURE: Measure = {
  name: 'replay',
  title: 'Events replayed a second',
  contenders: {
    [OURS]: () => withHistory(OPTIONS.history, (up) => eventsPerSecond(async () => (await replayAll(up)).events)),
    [READING]: () => withHistory(OPTIONS.history, (up) => eventsPerSecond(() => readLog(up.databaseUrl))),
  },
  comparisons: [{ ours: OURS, theirs: READING, goal: 0.4, label: 'Replay, against reading the log' }],
};
