import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '#libs/contracts';
import { HOLD, eventually, report, sql, startReceiver, startUp } from '#libs/testing';

const RUNNERS = 20;
/** Their batches hold more commands than a process can keep waiting for the log. */
const SENDERS = 200;
let up;
let pager;

beforeAll(async () => {
  [up, pager] = await Promise.all([startUp({ env: { NODE_OPTIONS: '--max-old-space-size=384' } }), startReceiver()]);
});
afterAll(() => Promise.all([up?.stop(), pager?.stop()]));

/** Sends full batches as fast as they are answered, until it is stopped. Then it hangs up. */
function flood(token) {
  const stopping = new AbortController();
  const batch = Array.from({ length: LIMITS.triggersPerRequest }, (_, n) => ({ runner_id: `busy-${n % RUNNERS}` }));
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(batch) };
  const [statuses, accepted] = [new Set(), []];
  const send = async () => {
    for (;;) {
      const signal = AbortSignal.any([stopping.signal]);
      const reply = await fetch(`${up.url}/api/v1/runners/trigger`, { ...options, signal });
      const body = await reply.json();
      statuses.add(reply.status);
      if (reply.ok) accepted.push(...body.map(({ run_id }) => run_id));
      else await sleep(1000 * Number(reply.headers.get('retry-after')), undefined, { signal });
    }
  };
  const senders = Array.from({ length: SENDERS }, () =>
    send().catch((error) => stopping.signal.aborted || statuses.add(String(error.cause ?? error))),
  );
  return { statuses, accepted, stop: () => (stopping.abort(), Promise.all(senders)) };
}

it('answers 429 or queues, pages ahead of the queue, and recovers', async () => {
  const { client } = up;
  const entrypoint = `${HOLD}; ${report({ error: { class: 'state', symptom: 'drift' } })}`;
  await client.save(
    { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } },
    { runner: 'ledger', entrypoint, alerts: { page: 'pager' } },
    ...Array.from({ length: RUNNERS }, (_, n) => ({ runner: `busy-${n}`, builtin: 'noop', overlap: 'allow' })),
  );
  const { token } = await client.createToken({ role: 'trigger' });
  // This opens the senders' connections, which a busy process accepts only slowly.
  const greet = () => up.api('GET', '/api/v1/session', undefined, { authorization: `Bearer ${token}` });
  await Promise.all(Array.from({ length: SENDERS }, greet));
  const failing = await client.start('ledger');
  await client.held(failing);
  const pids = up.pids();

  const { statuses, accepted, stop } = flood(token);
  try {
    await eventually(() => expect([...statuses]).toEqual(expect.arrayContaining([202, 429])));
    const before = accepted.length;
    client.release(failing);
    await eventually(() => expect(pager.deliveries).toHaveLength(1));
    // The line holds about 150,000 triggers, and a page that stood in it would come after them.
    expect(accepted.length - before).toBeLessThan(100_000);
    await client.acknowledge(pager.deliveries[0].body.incident.incident_id);
  } finally {
    await stop();
  }
  expect([...statuses].sort()).toEqual([202, 429]);

  const { body } = await eventually(async () => {
    const reply = await up.api(
      'POST',
      '/api/v1/runners/trigger',
      { runner_id: 'busy-0' },
      { authorization: `Bearer ${token}` },
    );
    expect(reply.status).toBe(202);
    return reply;
  });
  expect(await client.ended(body.run_id)).toMatchObject({ status: 'succeeded' });
  await eventually(async () => {
    const ended = await sql(
      up.databaseUrl,
      "select data ->> 'run_id' as id from events where type = 'runner.completed'",
    );
    const ids = new Set(ended.map(({ id }) => id));
    expect([ids.size, accepted.filter((id) => !ids.has(id)).length]).toEqual([ended.length, 0]);
  });
  expect(up.pids()).toEqual(pids);
  expect((await up.api('GET', '/health')).status).toBe(200);
  expect(pager.deliveries.filter(({ body }) => body.kind === 'page')).toHaveLength(1);
});
