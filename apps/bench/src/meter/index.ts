import assert from 'node:assert';
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startProvider, type Driver, type TestProvider } from '#libs/testing';
import type { Measure } from '../measure';

interface Pace {
  calls: number;
  pauseMs: number;
}

const BACK_TO_BACK: Pace = { calls: 3000, pauseMs: 0 };
/** Too far apart for the meter to reserve ahead, so each call waits for a commit. */
const APART: Pace = { calls: 30, pauseMs: 75 };
const COMMITTING = 'bare proxy that first commits one row, calls apart';
const PRICE = { input: 0.15, output: 0.6 };

async function withProvider(use: (provider: TestProvider) => Promise<number>): Promise<number> {
  const provider = await startProvider('openai', {
    text: 'Invoice 17. '.repeat(50),
    usage: { input: 500, output: 200 },
  });
  return use(provider).finally(() => provider.stop());
}

const callerOf = ({ url, key }: TestProvider, { calls, pauseMs }: Pace): string[] =>
  [join(__dirname, 'caller.js'), url, key, calls, pauseMs].map(String);

/** A real run under all four budgets. It counts only if every call was charged as the provider billed it. */
function throughMeter(client: Driver, pace: Pace): Promise<number> {
  return withProvider(async (provider) => {
    const runner = {
      runner: 'metered',
      entrypoint: [process.execPath, ...callerOf(provider, pace)].map((word) => `'${word}'`).join(' '),
      meter: ['openai'],
      base_url: provider.url,
      env: { OPENAI_API_KEY: provider.key },
      budget: { per_run_usd: 10, per_day_usd: 500 },
    };
    await client.save(
      { budget: { per_day_usd: 1000, per_month_usd: 1000 }, prices: { 'openai/gpt-4o-mini': PRICE } },
      runner,
    );
    const run = await client.finish('metered');
    // The other measures are taken with no installation's budget.
    await client.save({ prices: { 'openai/gpt-4o-mini': PRICE } });
    assert.equal(run.status, 'succeeded', run.error ?? undefined);
    assert.equal(
      run.cost_usd,
      provider.billedUsd(PRICE, ({ headers }) => 'accept-encoding' in headers),
    );
    return Number(await client.printed(run.run_id));
  });
}

function throughBareProxy(pace: Pace, ...databaseUrl: string[]): Promise<number> {
  return withProvider(async (provider) => {
    const proxy = fork(join(__dirname, 'bare-proxy.js'), [provider.url, ...databaseUrl]);
    try {
      const [port] = (await once(proxy, 'message')) as [number];
      const env = { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: provider.key };
      return Number((await promisify(execFile)(process.execPath, callerOf(provider, pace), { env })).stdout);
    } finally {
      proxy.disconnect();
      await once(proxy, 'exit');
    }
  });
}

export const METER_MEASURE: Measure = {
  name: 'meter',
  title: 'Time added to a model call, median, in milliseconds',
  lowerIsBetter: true,
  contenders: {
    'Midwatch, calls back to back': ({ up }) => throughMeter(up.client, BACK_TO_BACK),
    'bare proxy, calls back to back': () => throughBareProxy(BACK_TO_BACK),
    'Midwatch, calls apart': ({ up }) => throughMeter(up.client, APART),
    'bare proxy, calls apart': () => throughBareProxy(APART),
    [COMMITTING]: (midwatch) => midwatch.withDatabase((url) => throughBareProxy(APART, url)),
  },
  comparisons: [
    ...['back to back', 'apart'].map((pace) => ({
      ours: `Midwatch, calls ${pace}`,
      theirs: `bare proxy, calls ${pace}`,
      goal: 3,
      label: `The meter, calls ${pace}, against a bare proxy`,
    })),
    { ours: 'Midwatch, calls apart', theirs: COMMITTING },
  ],
};
