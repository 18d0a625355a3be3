import { DEAD_LETTER_STREAMS, setMessageAside } from '#libs/dead-letters';
import { Database, EventLog } from '#libs/event-log';
import { eventually, report, startCluster, startReceiver, streamMessages } from '#libs/testing';

const dead = (item) => ({ dead_letter: { item, reason: 'no such customer' } });
const onDrain = (then, otherwise) => `if grep -q dead_letter "$MIDWATCH_CONTEXT"; then ${then}; else ${otherwise}; fi`;
let cluster, client, api, chat, settings;

beforeAll(async () => {
  [cluster, chat] = await Promise.all([startCluster(), startReceiver()]);
  [{ client, api }] = await Promise.all([
    cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'executor', 'alerter']),
    cluster.serve(['alerter']),
  ]);
  settings = { channels: { chat: { type: 'webhook', url: chat.url, secret: chat.secret } } };
  await client.save({ ...settings, dead_letters: { drain_every: 1 } });
});
afterAll(() => Promise.all([cluster?.stop(), chat?.stop()]));

const lettersOf = async (name) => (await client.deadLetters()).filter(({ subject }) => subject === name);
const logged = (type, subject) => client.log({ type, subject });
const hasLogged = (type, subject) => eventually(async () => expect(await logged(type, subject)).toHaveLength(1));
const parked = (name) =>
  eventually(async () => {
    const letters = await lettersOf(name);
    expect(letters).toMatchObject([{ status: 'parked', next_drain_at: null }]);
    return letters[0];
  });

async function run(runner, entrypoint, keys = { drain: true }) {
  await client.save({ runner, entrypoint, ...keys });
  await client.finish(runner);
}

describe('a dead letter', () => {
  it.concurrent('drains on its timer, in one run whose input is the item', async () => {
    await run('mends', onDrain('cat "$MIDWATCH_CONTEXT"', report(dead({ invoice: 17 }))));
    await hasLogged('dead_letter.drained', 'mends');
    const runs = await client.history('mends');
    expect(runs).toMatchObject([{ trigger: 'manual' }, { trigger: 'dead_letter', status: 'succeeded' }]);
    expect(JSON.parse(await client.printed(runs[1].run_id)).input).toEqual({ invoice: 17 });
    expect(await lettersOf('mends')).toEqual([]);
  });

  it.concurrent('is parked after three drains that report it again, and does not multiply', async () => {
    await run('bounces', report(dead(17)));
    expect(await parked('bounces')).toMatchObject({ drains: 3, item: 17, reason: 'no such customer' });
    expect(await client.history('bounces')).toHaveLength(4);
  });

  it.concurrent('from a state error is never drained, until a person unfreezes and retries', async () => {
    await run('damaged', onDrain('true', report(dead(1), { error: { class: 'state', symptom: 'drift' } })));
    const { dead_letter_id, drains } = await parked('damaged');
    expect(drains).toBe(0);
    expect((await api('POST', `/api/v1/dead-letters/${dead_letter_id}/retry`)).status).toBe(409);
    await client.unfreeze('damaged');
    expect(await client.retryDeadLetter(dead_letter_id)).toMatchObject({ status: 'draining', drains: 1 });
    await hasLogged('dead_letter.drained', 'damaged');
  });

  it.concurrent('that is a notice is sent again until its channel takes it', async () => {
    const isAboutItem = ({ body }) => body.text.includes('no such customer');
    const tries = () => chat.deliveries.filter(isAboutItem).length;
    chat.answer = (delivery) => (isAboutItem(delivery) && tries() <= 2 ? 410 : 200);
    await run('noisy', report(dead(1)), { alerts: { log: 'chat' } });
    await hasLogged('dead_letter.drained', 'noisy');
    expect(await logged('dead_letter.drained', 'noisy')).toMatchObject([{ data: { kind: 'notice', drain: 2 } }]);
    expect(tries()).toBe(3);
    await client.discardDeadLetter((await parked('noisy')).dead_letter_id);
  });

  it.concurrent('that is a message goes to its service again, from behind the cursor', async () => {
    await client.save({ runner: 'saved', builtin: 'noop' });
    const [event] = await logged('runner.saved', 'saved');
    const database = new Database(cluster.postgres.url);
    const log = new EventLog(database, DEAD_LETTER_STREAMS, 60_000);
    await log
      .execute(setMessageAside, { service: 'scheduler', event, reason: 'a fault' })
      .finally(() => database.close());
    await hasLogged('dead_letter.drained', 'saved');
  });
});

it('lists the open letters oldest first, and keeps just those on the broker, through a wipe', async () => {
  await run('plain', report(dead(1), dead(2), dead(3)), {});
  const all = await client.deadLetters();
  const ids = all.map(({ dead_letter_id }) => dead_letter_id);
  expect(all.map(({ subject }) => subject)).toEqual(['bounces', 'plain', 'plain', 'plain']);

  const first = (await api('GET', '/api/v1/dead-letters?limit=2')).body;
  const second = (await api('GET', `/api/v1/dead-letters?limit=2&cursor=${first.next_cursor}`)).body;
  expect([...first.items, ...second.items].map(({ dead_letter_id }) => dead_letter_id)).toEqual(ids);
  expect(second.next_cursor).toBeNull();
  expect((await api('GET', '/api/v1/dead-letters?cursor=12')).status).toBe(400);
  expect((await api('POST', '/api/v1/dead-letters/nothing/discard')).status).toBe(404);

  const isMirrored = async () => {
    const messages = await streamMessages(cluster.nats.url, 'MIDWATCH_DEAD');
    expect(messages.map(({ text }) => JSON.parse(text).dead_letter_id).sort()).toEqual(ids.toSorted());
  };
  await eventually(isMirrored);
  expect(await client.discardDeadLetter(ids.splice(1, 1)[0])).toMatchObject({ status: 'discarded' });
  await eventually(isMirrored);
  await cluster.nats.wipe();
  await eventually(isMirrored);
});

it('raises the alarm over the depth, again after a drain interval, and clears it', async () => {
  await run('deep', report(dead(1), dead(2)), {});
  await client.save({ ...settings, dead_letters: { drain_every: 1, max_depth: 1 } });
  await eventually(async () => {
    const alarms = await logged('dead_letters.alarmed');
    expect(alarms.slice(0, 2)).toMatchObject([{ data: { after_drain: false } }, { data: { after_drain: true } }]);
  });
  for (const { dead_letter_id } of await client.deadLetters()) await client.discardDeadLetter(dead_letter_id);
  await hasLogged('dead_letters.cleared');
});
