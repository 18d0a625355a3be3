import assert from 'node:assert';
import { sql, startService, startUp } from '#libs/testing';
import type { Measure } from './measure';
import { concurrently, until } from './timing';

const INCIDENTS = 1000;
const NOTICES = 'Midwatch, to Slack';
const LIMIT = 'the limit';

const incidentsIn = ({ text }: { text: string }): number => Number(/(\d+) incidents together/.exec(text)?.[1] ?? 1);

/**
 * Kills every runner of a new installation with default settings, whose chat has therefore been idle.
 * It counts only if the chat hears of each incident exactly once.
 */
async function noticesAfterFirst(): Promise<number> {
  const [up, chat] = await Promise.all([startUp(), startService('slack')]);
  try {
    const runners = Array.from({ length: INCIDENTS }, (_, index) => `storm-${index}`);
    await up.client.save(
      { channels: { chat: chat.channel } },
      ...runners.map((runner) => ({ runner, builtin: 'noop', alerts: { page: 'chat' } })),
    );
    await concurrently(INCIDENTS, 50, () => up.client.kill(runners.pop() as string));

    const told = (): number => chat.messages.reduce((sum, message) => sum + incidentsIn(message), 0);
    const pending = "select from streams where split_part(name, '/', 1) in ('batch', 'notice') and due_at is not null";
    await until(async () => told() >= INCIDENTS && (await sql(up.databaseUrl, pending)).length === 0);
    assert.equal(told(), INCIDENTS, 'The chat did not hear of each incident once.');
    assert.deepEqual(chat.messages.slice(0, 1).map(incidentsIn), [1], 'The first notice waited for the others.');
    return chat.messages.length - 1;
  } finally {
    await Promise.all([up.stop(), chat.stop()]);
  }
}

export const STORM_MEASURE: Measure = {
  name: 'storm',
  title: 'Chat notices after the first, for 1,000 incidents that open together',
  lowerIsBetter: true,
  contenders: { [NOTICES]: noticesAfterFirst, [LIMIT]: () => Promise.resolve(1) },
  comparisons: [{ ours: NOTICES, theirs: LIMIT, goal: 1 }],
};
