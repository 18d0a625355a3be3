import { eventually, startNats } from '#libs/testing';
import { Broker, dropQueue, enqueue, resetQueue, WORK_QUEUE, WorkConsumer, workMessages } from '.';

const POOLS = ['a', 'b', 'c', 'd'];

// nats-server 2.9.10 loses this race about once in two hundred rounds.
it('takes runs from a queue that it joined while the broker was still making it', async () => {
  const nats = await startNats();
  const [relay, executor] = [new Broker(nats.url), new Broker(nats.url)];
  try {
    const link = await relay.link();
    for (let round = 0; round < 150; round++) {
      const stopping = new AbortController();
      const taken = new Set();
      const consuming = POOLS.map(async (pool) => {
        const consumer = new WorkConsumer(executor, { pool, lane: 'command' }, 1, async (id, taker) => {
          taken.add(id);
          taker.claimed();
        });
        while (!stopping.signal.aborted) await consumer.consume(stopping.signal).catch(() => undefined);
      });
      try {
        await resetQueue(link, WORK_QUEUE);
        await enqueue(link, workMessages(POOLS.map((pool) => ({ run_id: pool, pool, lane: 'command' }))));
        await eventually(() => expect([...taken].sort()).toEqual(POOLS));
      } finally {
        stopping.abort();
        await Promise.all(consuming);
      }
      await dropQueue(link, WORK_QUEUE);
    }
  } finally {
    await Promise.all([relay.close(), executor.close()]);
    await nats.stop();
  }
});
