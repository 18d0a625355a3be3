import { AckPolicy, connect, consumerOpts, StorageType } from 'nats';
import { consumerName, DEAD_STREAM, EVENTS_STREAM, INBOX_PREFIX, SERVICES, WORK_STREAM } from '#libs/contracts';
import { eventually, startNats } from '#libs/testing';

const STREAMS = {
  [EVENTS_STREAM]: 'midwatch.events.>',
  [WORK_STREAM]: 'midwatch.work.>',
  [DEAD_STREAM]: 'midwatch.dead.>',
};
const RESERVED = [...SERVICES.map(consumerName), 'midwatch-checker', 'midwatch-digest', 'midwatch-ingest'];
const COMPLETED = 'midwatch.events.runner.completed.sync';
const explicit = { ack_policy: AckPolicy.Explicit };
let nats, own, ownManager, feed, feedManager;

const first = async (messages) => {
  for await (const message of messages) return message;
};

beforeAll(async () => {
  nats = await startNats();
  const { host, username, password } = new URL(nats.url);
  own = await connect({ servers: host, user: username, pass: password, inboxPrefix: INBOX_PREFIX });
  ownManager = await own.jetstreamManager();
  for (const [name, subject] of Object.entries(STREAMS)) {
    await ownManager.streams.add({ name, subjects: [subject], max_bytes: 2 ** 30 });
  }
  await ownManager.consumers.add(EVENTS_STREAM, { durable_name: RESERVED[0], ...explicit });
  await own.jetstream().publish(COMPLETED, 'one');
  feed = await connect({ servers: nats.feed.url, user: nats.feed.user, pass: nats.feed.password });
  feedManager = await feed.jetstreamManager();
});

afterAll(async () => {
  await Promise.all([own.close(), feed.close()]);
  await nats.stop();
});

it('refuses a client with no credentials', async () => {
  await expect(connect({ servers: nats.feed.url })).rejects.toThrow('Authorization Violation');
});

it('has room for three memory streams too', async () => {
  for (const name of ['A', 'B', 'C']) {
    const { config } = await ownManager.streams.add({ name, storage: StorageType.Memory, max_bytes: 2 ** 28 });
    expect(config.storage).toBe('memory');
  }
});

describe('the feed user', () => {
  it('reads the stream', async () => {
    expect((await feedManager.streams.info(EVENTS_STREAM)).state.first_seq).toBe(1);
    expect((await feedManager.streams.getMessage(EVENTS_STREAM, { seq: 1 })).string()).toBe('one');
  });

  it.each([{ durable_name: 'mine' }, { durable_name: 'filtered', filter_subject: COMPLETED }, { name: 'named' }, {}])(
    'creates, pulls from, acknowledges and deletes the consumer %j',
    async (config) => {
      const { name } = await feedManager.consumers.add(EVENTS_STREAM, { ...config, ...explicit });
      const message = await (await feed.jetstream().consumers.get(EVENTS_STREAM, name)).next();
      expect(message.string()).toBe('one');
      expect(await message.ackAck()).toBe(true);
      expect(await feedManager.consumers.delete(EVENTS_STREAM, name)).toBe(true);
    },
  );

  it('uses an ordered pull consumer', async () => {
    const consumer = await feed.jetstream().consumers.get(EVENTS_STREAM);
    expect((await consumer.next()).string()).toBe('one');
  });

  it.each([
    ['durable', () => consumerOpts().durable('pushed').deliverTo('my.deliveries').ackExplicit()],
    ['ephemeral', () => consumerOpts().deliverTo('my.other.deliveries').ackExplicit()],
    ['ordered', () => consumerOpts().orderedConsumer()],
  ])('uses a push consumer that is %s', async (_, options) => {
    const subscription = await feed.jetstream().subscribe('midwatch.events.runner.completed.*', options());
    expect((await first(subscription)).string()).toBe('one');
  });

  it("sees events but none of Midwatch's own traffic, even through a wildcard", async () => {
    const seen = [];
    const subscription = feed.subscribe('>', { callback: (_, message) => seen.push(message.subject) });
    await feed.flush();
    await ownManager.streams.info(WORK_STREAM);
    for (const subject of ['midwatch.work.default', 'midwatch.dead.item', COMPLETED])
      await own.jetstream().publish(subject);
    await eventually(() => expect(seen).toContain(COMPLETED));
    subscription.unsubscribe();
    expect(seen.filter((subject) => !/^(my|_INBOX)\./.test(subject))).toEqual([COMPLETED]);
  });

  it.each([
    COMPLETED,
    'midwatch.work.default',
    'midwatch.dead.item',
    `${INBOX_PREFIX}.reply`,
    ...['CREATE', 'UPDATE', 'PURGE', 'DELETE', 'MSG.DELETE'].map((verb) => `$JS.API.STREAM.${verb}.${EVENTS_STREAM}`),
    ...[WORK_STREAM, DEAD_STREAM].flatMap((stream) => [
      ...['STREAM.INFO', 'STREAM.MSG.GET', 'STREAM.PURGE', 'CONSUMER.CREATE'].map(
        (verb) => `$JS.API.${verb}.${stream}`,
      ),
      `$JS.API.CONSUMER.MSG.NEXT.${stream}.any`,
    ]),
  ])('cannot publish to %s', async (subject) => {
    await expect(feed.request(subject)).rejects.toThrow('Permissions Violation');
  });

  it.each(RESERVED)('cannot touch the consumer %s', async (name) => {
    const target = `${EVENTS_STREAM}.${name}`;
    const refused = (action) => expect(action).rejects.toThrow('Permissions Violation');
    await refused(feedManager.consumers.add(EVENTS_STREAM, { durable_name: name, ...explicit }));
    await refused(feedManager.consumers.add(EVENTS_STREAM, { name, filter_subject: COMPLETED, ...explicit }));
    await refused(feedManager.consumers.delete(EVENTS_STREAM, name));
    await refused(feed.request(`$JS.API.CONSUMER.DURABLE.CREATE.${target}`));
    await refused(feed.request(`$JS.API.CONSUMER.MSG.NEXT.${target}`));
    await refused(feed.request(`$JS.ACK.${target}.1.1.1.1.0`));
  });
});
