import assert from 'node:assert';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { startUp, type TestUp } from '#libs/testing';
import { tenfold, type Measure } from '../measure';
import { peakMb } from '../proc';
import { inBatches, perSecond, until } from '../timing';

/** Their events are more than the stalled reader's socket can hold. */
const RUNS = 8000;
const EVENTS_PER_RUN = 3;

interface Feed {
  eventsPerSecond: number;
  peakMb: number;
}

async function subscribe({ url, token }: TestUp): Promise<IncomingMessage> {
  const options = { agent: false, headers: { authorization: `Bearer ${token}` } };
  const [reply] = (await once(get(`${url}/api/v1/events/stream?type=run*`, options), 'response')) as [IncomingMessage];
  assert.equal(reply.statusCode, 200);
  return reply.on('error', () => undefined);
}

/** It counts without parsing, or this one process would be slower than the gateway. */
function countEvents(reply: IncomingMessage): { events: number } {
  const tally = { events: 0 };
  let last = 0;
  reply.on('data', (chunk: Buffer) => {
    // Only an event ends a line with a brace.
    if (last === 0x7d && chunk[0] === 0x0a) tally.events += 1;
    for (let at = chunk.indexOf(0x0a); at >= 0; at = chunk.indexOf(0x0a, at + 1))
      if (chunk[at - 1] === 0x7d) tally.events += 1;
    last = chunk.at(-1) as number;
  });
  return tally;
}

async function followRuns(subscribers: number): Promise<Feed> {
  const up = await startUp();
  const replies: IncomingMessage[] = [];
  try {
    await up.client.save({ runner: 'busy', builtin: 'noop', overlap: 'allow' });
    while (replies.length < subscribers) replies.push(await subscribe(up));
    // The first is never read.
    const tallies = replies.slice(1).map(countEvents);
    let due = 0;
    const runsPerSecond = await perSecond(RUNS, async (runs) => {
      due += runs * EVENTS_PER_RUN;
      await inBatches(runs, (size) => up.client.trigger(Array.from({ length: size }, () => ({ runner_id: 'busy' }))));
      await until(() => tallies.every(({ events }) => events >= due));
    });
    assert.deepEqual(new Set(tallies.map(({ events }) => events)), new Set([due]), 'A reader got too many events.');
    return { eventsPerSecond: runsPerSecond * EVENTS_PER_RUN, peakMb: peakMb(up.pids().services) };
  } finally {
    for (const reply of replies) reply.destroy();
    await up.stop();
  }
}

export const FEED_MEASURE: Measure = {
  name: 'feed',
  title: 'Subscribers of the feed, one of them stalled',
  ...tenfold(50, followRuns, [
    ['µs for each event and subscriber', ({ eventsPerSecond }, count) => 1e6 / eventsPerSecond / count, 1.5],
    ["services' peak MB", (feed) => feed.peakMb, 1.5],
  ]),
};
