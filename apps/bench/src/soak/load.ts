import assert from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import { report, startProvider, startReceiver, type TestUp } from '#libs/testing';

const CALL = `curl -sf "$OPENAI_BASE_URL/chat/completions" -H "authorization: Bearer $OPENAI_API_KEY" \\
  -H 'content-type: application/json' -d '{"model":"gpt-4o-mini","messages":[{"role":"user","content":"Hello"}]}'`;

/** A steady mix of everything that an installation does. It resolves once `stopping` aborts, and rejects if any part fails. */
export async function steadyLoad(up: TestUp, stopping: AbortSignal): Promise<void> {
  const [pager, provider] = await Promise.all([startReceiver(() => 200), startProvider('openai')]);
  const { client } = up;
  const many = (count: number, body: (index: number) => Record<string, unknown>): Record<string, unknown>[] =>
    Array.from({ length: count }, (_, index) => body(index));
  const webhook = { url: pager.url, secret: pager.secret };
  const target = `${up.url}/health`;
  await client.save(
    { channels: { pager: { type: 'webhook', ...webhook } }, external_check_url: target },
    ...many(10, (index) => ({ runner: `tick-${index}`, builtin: 'noop', schedule: '@every 1s' })),
    ...many(50, (index) => ({ monitor: `site-${index}`, http: target, interval: '10s', production: false })),
    {
      ...{
        runner: 'writer',
        schedule: '@every 2s',
        autonomy: 'automatic',
        outputs: [{ target: 'webhook', ...webhook }],
      },
      entrypoint: `seq 200; ${report({ output: { target: 'webhook', title: 'Done', body: 'Done.' } }, { produced: 1 })}`,
      health: { every: '10s', productivity: { window: '5m', min: 1 } },
    },
    {
      ...{ runner: 'agent', schedule: '@every 5s', entrypoint: CALL, meter: ['openai'], base_url: provider.url },
      ...{ env: { OPENAI_API_KEY: provider.key }, budget: { per_day_usd: 100 } },
    },
    { runner: 'follower', builtin: 'noop', on: ['order.placed'] },
    { runner: 'pinged', external: true, period: '1m' },
    {
      runner: 'broken',
      entrypoint: report({ error: { class: 'state', symptom: 'drift' } }),
      alerts: { page: 'pager' },
    },
  );
  const pingPath = new URL((await client.runner('pinged')).ping_url ?? '').pathname;
  const ask = async (method: string, path: string): Promise<void> =>
    assert.equal((await up.api(method, path)).status, 200, path);

  const every = async (ms: number, act: () => Promise<unknown>): Promise<void> => {
    while (!stopping.aborted) await Promise.all([act(), delay(ms)]);
  };
  try {
    await Promise.all([
      every(1000, () => client.publish({ type: 'order.placed', data: {} })),
      every(2000, () => ask('POST', pingPath)),
      every(2000, () => Promise.all(['status', 'overview', 'runs'].map((path) => ask('GET', `/api/v1/${path}`)))),
      every(5000, async () => {
        for await (const event of client.follow({}, AbortSignal.timeout(4000))) assert(event.position > 0);
      }),
      every(20_000, async () => {
        await client.finish('broken');
        await delay(5000);
        await client.unfreeze('broken');
      }),
    ]);
    for (const runner of ['writer', 'agent', 'follower'])
      assert(
        (await client.runs({ runner }, 3)).some(({ status }) => status === 'succeeded'),
        `${runner} does not work.`,
      );
  } finally {
    await Promise.all([pager.stop(), provider.stop()]);
  }
}
