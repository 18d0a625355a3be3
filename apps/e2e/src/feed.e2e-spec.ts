import { createParser } from 'eventsource-parser';
import { AckPolicy } from 'nats';
import { connectNats, eventually, feedMatchesLog, startUp } from '#libs/testing';

let up;
let client;

beforeAll(async () => {
  up = await startUp();
  client = up.client;
  await client.save(
    { runner: 'fine', builtin: 'noop', overlap: 'allow' },
    { runner: 'failing', entrypoint: 'exit 3', overlap: 'allow' },
  );
});
afterAll(() => up?.stop());

async function finishMany(runner_id, count) {
  const started = await client.trigger(Array(count).fill({ runner_id }));
  for (const { run_id } of started) await client.ended(run_id);
  return started.map(({ run_id }) => run_id);
}

describe('over NATS, as the feed user', () => {
  let connection;

  beforeAll(async () => (connection = await connectNats((await up.cli('status', '--json')).json.nats)));
  afterAll(() => connection?.close());

  it('gives one runner.completed for each run, to a subscription and to a consumer of its own', async () => {
    const subject = 'midwatch.events.runner.completed.*';
    const [live, durable] = [[], []];
    connection.subscribe(subject, { callback: (_, message) => live.push(message.json()) });
    await connection.flush();
    const ids = [...(await finishMany('fine', 30)), ...(await finishMany('failing', 3))];

    const { consumers } = await connection.jetstreamManager();
    await consumers.add('MIDWATCH_EVENTS', {
      durable_name: 'mine',
      filter_subject: subject,
      ack_policy: AckPolicy.None,
    });
    const consumer = await connection.jetstream().consumers.get('MIDWATCH_EVENTS', 'mine');
    const messages = await consumer.consume({ callback: (message) => durable.push(message.json()) });
    const completions = await client.log({ type: 'runner.completed' });
    await eventually(() => expect({ live, durable }).toEqual({ live: completions, durable: completions }));
    messages.stop();

    expect(live.map(({ data }) => data.run_id).sort()).toEqual(ids.sort());
    expect(live.at(-1)).toMatchObject({
      specversion: '1.0',
      type: 'runner.completed',
      position: expect.any(Number),
      traceparent: expect.stringMatching(/^00-[0-9a-f]{32}-[0-9a-f]{16}-/),
      data: { runner: 'failing', status: 'failed' },
    });
  });

  it.each([
    'midwatch.events.runner.completed.fine',
    'midwatch.work.default.builtin',
    '$JS.API.STREAM.PURGE.MIDWATCH_EVENTS',
    '$JS.API.CONSUMER.DELETE.MIDWATCH_EVENTS.midwatch-alerter',
  ])('refuses a publish to %s', async (subject) => {
    await expect(connection.request(subject, '{}', { timeout: 60_000 })).rejects.toThrow(/Permissions Violation/i);
    await feedMatchesLog(up.natsUrl, client);
  });
});

describe('as server-sent events', () => {
  /** Collects a feed's events until it is cut, from either end. */
  async function follow(query, headers = {}) {
    const cutting = new AbortController();
    const reply = await fetch(`${up.url}/api/v1/events/stream${query}`, {
      headers: { authorization: `Bearer ${up.token}`, ...headers },
      signal: cutting.signal,
    });
    expect(reply.headers.get('content-type')).toMatch(/^text\/event-stream/);
    const feed = { events: [], lastId: undefined, isOpen: true, cut: () => cutting.abort() };
    const parser = createParser({
      onEvent({ id, data }) {
        feed.lastId = id;
        feed.events.push(JSON.parse(data));
      },
    });
    const read = async () => {
      for await (const text of reply.body.pipeThrough(new TextDecoderStream())) parser.feed(text);
    };
    const end = () => (feed.isOpen = false);
    read().then(end, end);
    return feed;
  }

  it.each([
    ['its reader', (feed) => feed.cut()],
    ['kill -9 of the gateway', () => process.kill(up.pids().services, 'SIGKILL')],
  ])('resumes from Last-Event-ID with no gap, when it was cut by %s', async (_, cut) => {
    const before = await follow('?after=0');
    await client.trigger(Array(200).fill({ runner_id: 'fine' }));
    await eventually(() => expect(before.events.length).toBeGreaterThan(0));
    cut(before);
    await eventually(() => expect(before.isOpen).toBe(false));
    await eventually(() => client.status());
    await finishMany('fine', 5);

    const after = await follow('?after=0', { 'last-event-id': before.lastId });
    await finishMany('fine', 5);
    await eventually(async () => expect([...before.events, ...after.events]).toEqual(await client.log()));
    after.cut();
  });

  it('gives each reader every event once, wherever it starts among the pieces that they share', async () => {
    await client.trigger(Array(300).fill({ runner_id: 'fine' }));
    const starts = [0, 1, 127, 128, 129, 255];
    const feeds = await Promise.all(starts.map((after) => follow(`?after=${after}`)));
    await finishMany('fine', 5);

    await eventually(async () => {
      const log = await client.log();
      expect(feeds.map(({ events }) => events)).toEqual(starts.map((after) => log.slice(after)));
    });
    for (const feed of feeds) feed.cut();
  });

  it('starts at the head, and filters by type and subject', async () => {
    const feed = await follow('?type=run.queued,runner.*&subject=failing');
    await client.finish('fine');
    const { run_id } = await client.finish('failing');
    const expected = ['run.queued', 'runner.completed'].map((type) => ({ type, data: { run_id } }));
    await eventually(() => expect(feed.events).toMatchObject(expected));
    feed.cut();
  });

  it('ends when its token is revoked, and no other feed does', async () => {
    const [revoked, kept] = [await client.createToken({ role: 'read' }), await client.createToken({ role: 'read' })];
    const ending = await follow('?type=run.*', { authorization: `Bearer ${revoked.token}` });
    const lasting = await follow('?type=run.*', { authorization: `Bearer ${kept.token}` });
    await client.revokeToken(revoked.token_id);
    const { run_id } = await client.finish('fine');

    await eventually(() => expect(lasting.events.map(({ data }) => data.run_id)).toContain(run_id));
    await eventually(() => expect(ending.isOpen).toBe(false));
    expect(ending.events.map(({ data }) => data.run_id)).not.toContain(run_id);
    lasting.cut();
  });
});

it('ends a page of large events early, and loses none of them', async () => {
  await client.save({ runner: 'bulky', builtin: 'noop', pool: 'nowhere' });
  const input = 'x'.repeat(250_000);
  for (const size of [20, 20]) await client.trigger(Array(size).fill({ runner_id: 'bulky', input }));
  const filter = { subject: 'bulky', type: 'run.queued' };
  const { body } = await up.api('GET', `/api/v1/events?${new URLSearchParams(filter)}`);
  expect(body.items.length).toBeLessThan(40);
  expect(await client.events(filter)).toHaveLength(40);
});
