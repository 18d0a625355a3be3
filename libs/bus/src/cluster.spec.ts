import { EVENTS_STREAM, WORK_STREAM } from '#libs/contracts';
import { eventually, freePorts, startNatsNodes } from '#libs/testing';
import { Broker, WORK_QUEUE, WorkConsumer, addCopies, enqueue, recreateFeed, resetQueue, workMessages } from '.';

const STREAMS = [EVENTS_STREAM, WORK_STREAM];
const placement = { pool: 'default', lane: 'command' };
let nodes, broker, link;

const copies = () =>
  Promise.all(STREAMS.map(async (stream) => (await link.manager.streams.info(stream)).config.num_replicas));

beforeAll(async () => {
  nodes = await startNatsNodes(3);
  broker = new Broker(`127.0.0.1:${nodes[0].port}`);
  link = { ...(await broker.link()), replicas: 3 };
});
afterAll(() => Promise.all([broker?.close(), ...nodes.map((node) => node.stop())]));

it('reaches whichever server of a list is there, and names each when none is', async () => {
  const away = (await freePorts(2)).map((port) => `127.0.0.1:${port}`).sort();
  for (let round = 0; round < 10; round++) {
    const other = new Broker([away[0], `127.0.0.1:${nodes[1].port}`, away[1]].join());
    expect((await other.link()).connection.info.server_name).toBe(nodes[1].name);
    await other.close();
  }
  await expect(new Broker(away.join()).link()).rejects.toThrow(new RegExp(`${away[0]}: .*; ${away[1]}: `));
});

it('makes its streams while a node is away, and completes their copies when it is back', async () => {
  await eventually(() => link.manager.streams.add({ name: 'FORMED', num_replicas: 3 }));
  await nodes[2].stop('SIGINT');
  await eventually(() => recreateFeed(link, 0));
  await eventually(() => resetQueue(link, WORK_QUEUE));
  for (const stream of STREAMS) await addCopies(link, stream);
  expect(await copies()).toEqual([2, 2]);

  const taken = [];
  const stopping = new AbortController();
  const consumer = new WorkConsumer(broker, placement, 10, async (id, taker) => (taken.push(id), taker.claimed()));
  const consuming = (async () => {
    while (!stopping.signal.aborted) await consumer.consume(stopping.signal).catch(() => undefined);
  })();
  try {
    await enqueue(link, workMessages([{ ...placement, run_id: 'before' }]));
    await eventually(() => expect(taken).toContain('before'));

    await nodes[2].start();
    await eventually(async () => {
      for (const stream of STREAMS) await addCopies(link, stream);
      expect(await copies()).toEqual([3, 3]);
    });
    await eventually(() => enqueue(link, workMessages([{ ...placement, run_id: 'after' }])));
    await eventually(() => expect(taken).toContain('after'));
  } finally {
    stopping.abort();
    await consuming;
  }
  await addCopies({ ...link, replicas: 1 }, EVENTS_STREAM);
  expect(await copies()).toEqual([3, 3]);
});
