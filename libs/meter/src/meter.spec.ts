import { METER_LIMITS } from '#libs/contracts';
import { eventually } from '#libs/testing';
import { PRICE, startRig } from '../test/harness';

const messages = [{ role: 'user', content: 'Grüß dich' }];
const usage = { input: 100, cache_read: 10_000, cache_write: 2000, output: 200 };

let rig;
const start = async (script = { text: 'Servus' }, budget = undefined) => (rig = await startRig(script, budget));
afterEach(() => rig.stop());

const CALLS = {
  Messages: (more) => rig.anthropic.messages.create({ model: 'm', max_tokens: 2000, messages, ...more }),
  Chat: (more) => rig.openai.chat.completions.create({ model: 'm', max_completion_tokens: 2000, messages, ...more }),
  Responses: (more) => rig.openai.responses.create({ model: 'm', max_output_tokens: 2000, input: 'Hi', ...more }),
};
const ROUTES = Object.keys(CALLS);

async function drain(stream) {
  const events = [];
  for await (const event of await stream) events.push(event);
  return events;
}
function gate() {
  let open;
  return { until: new Promise((resolve) => (open = resolve)), open: () => open() };
}
const sent = () => [...rig.providers.anthropic.calls, ...rig.providers.openai.calls];

describe.each(ROUTES)('%s', (route) => {
  const call = CALLS[route];

  it('costs $0.0138 for the same usage, plain and streamed (M3)', async () => {
    await start({ text: 'Servus', tools: [{ name: 'look', input: { usage: {} } }], usage });
    await call();
    await drain(call({ stream: true }));
    expect(await rig.close()).toEqual({ calls: 2, tokens: 24_600, cost_usd: 0.0276 });
    const settled = { outcome: 'billed', cost_usd: 0.0138, tokens: usage };
    expect(rig.events('budget.settled')).toMatchObject([settled, settled]);
  });

  it('passes on the start of a stream before the provider has ended it', async () => {
    const { until, open } = gate();
    await start({ text: 'Servus', until });
    for await (const event of await call({ stream: true })) if (JSON.stringify(event).includes('vus')) open();
    await rig.close();
    expect(rig.events('budget.settled')).toMatchObject([{ outcome: 'billed' }]);
  });

  it.each(['drop', 'end', 'error', 'hang'])('charges the reservation of a stream that breaks: %s', async (broken) => {
    await start({ text: 'Servus', broken });
    const drained = drain(await call({ stream: true })).then(
      // The SDK hands over a Responses stream's error as an event.
      (events) => (events.at(-1).type === 'error' ? 'threw' : 'ended'),
      () => 'threw',
    );
    if (broken !== 'hang') expect(await drained).toBe(broken === 'end' ? 'ended' : 'threw');
    await rig.close();
    const [{ reserved_usd }] = rig.events('budget.reserved');
    expect(rig.events('budget.settled')).toMatchObject([{ outcome: 'estimated', cost_usd: reserved_usd }]);
  });

  it('passes on a rejection as it came, and charges nothing', async () => {
    await start({ error: { status: 429, headers: { 'retry-after': '7' } } });
    const error = await call().catch((error) => error);
    expect([error.status, error.headers.get('retry-after')]).toEqual([429, '7']);
    await rig.close();
    expect(rig.events('budget.settled')).toMatchObject([{ outcome: 'rejected', cost_usd: 0 }]);
  });

  it('lowers the output limit to fit, and then refuses with a 402 that is not retried', async () => {
    await start({ text: 'Servus', usage: { output: 1e6 } }, { per_run_usd: 0.05 });
    await call();
    await call();
    rig.anthropic.maxRetries = rig.openai.maxRetries = 2;
    await expect(call()).rejects.toMatchObject({
      status: 402,
      message: expect.stringContaining("run's budget is spent"),
    });
    const [first, second] = sent().map(({ billed }) => billed.output);
    expect([first, second >= 1024 && second < 2000]).toEqual([2000, true]);
    const { calls, cost_usd, refusal } = await rig.close();
    expect([calls, sent().length, cost_usd <= 0.05, refusal]).toEqual([3, 2, true, expect.stringContaining('spent')]);
  });
});

describe('a Chat stream', () => {
  it.each([undefined, { include_usage: false }, { include_usage: true }])(
    'is byte for byte what the provider would send for the options %j',
    async (stream_options) => {
      await start({ text: 'Grüß "usage":null dich', usage });
      const body = { model: 'm', messages, stream: true, stream_options, n: 2 };
      const { url, key } = rig.providers.openai;
      const direct = await rig.post(`${url}/chat/completions`, body, { authorization: `Bearer ${key}` });
      expect(await (await rig.post('/openai/v1/chat/completions', body)).text()).toBe(await direct.text());
      expect((await rig.close()).cost_usd).toBe(0.0138);
    },
  );
});

describe('a call', () => {
  it('is sent unchanged, with the real key in the header that it used', async () => {
    await start();
    const body = { model: 'm', max_tokens: 5, messages, temperature: 0 };
    const headers = { 'x-api-key': rig.anthropic.apiKey, 'anthropic-version': '2023-06-01' };
    expect((await rig.post('/anthropic/v1/messages?beta=true', body, headers)).status).toBe(200);
    expect(sent()).toMatchObject([{ body, headers: { ...headers, 'x-api-key': rig.providers.anthropic.key } }]);
    expect(JSON.stringify(sent())).not.toContain(rig.anthropic.apiKey);
  });

  it('waits while only another reservation is in its way', async () => {
    const { until, open } = gate();
    await start({ text: 'Servus', until }, { per_day_usd: 0.05 });
    const both = Promise.all([CALLS.Chat(), CALLS.Chat()]);
    await eventually(() => expect(sent()).toHaveLength(1));
    await rig.openai.models.list();
    expect(rig.events('budget.reserved')).toHaveLength(1);
    open();
    await both;
    expect(sent().flatMap(({ body }) => body.max_completion_tokens ?? [])).toEqual([2000, 2000]);
  });

  it('gets an output limit if it has none and needs one, which its choices share', async () => {
    await start({ usage: { output: 1e6 } }, { per_run_usd: 0.1 });
    await CALLS.Chat({ max_completion_tokens: undefined, n: 3 });
    expect(sent()[0].body.max_completion_tokens).toBeGreaterThan(2000);
    expect(rig.providers.openai.billedUsd(PRICE)).toBeLessThanOrEqual(0.1);
  });

  it('is refused and not lowered below its thinking budget', async () => {
    await start(undefined, { per_run_usd: 0.05 });
    const thinking = (budget_tokens) => ({ max_tokens: 8000, thinking: { type: 'enabled', budget_tokens } });
    await CALLS.Messages(thinking(3000));
    await expect(CALLS.Messages(thinking(4000))).rejects.toMatchObject({ status: 402 });
  });

  it('costs nothing if the provider cannot be reached, and its reservation if it is cut off', async () => {
    await start({ broken: 'drop' });
    await expect(CALLS.Chat()).rejects.toMatchObject({ status: 502 });
    await rig.providers.anthropic.stop();
    await expect(CALLS.Messages()).rejects.toMatchObject({ status: 502 });
    await rig.close();
    expect(rig.events('budget.settled').map(({ outcome }) => outcome)).toEqual(['estimated', 'rejected']);
  });

  it('stops the attempt when the provider bills past a budget', async () => {
    await start({ usage: { input: 1e6 } }, { per_run_usd: 1 });
    await CALLS.Messages();
    expect((await rig.close()).refusal).toMatch(/run's budget is spent: \$3/);
  });

  it('that continues a response reserves for that one too', async () => {
    await start({ usage });
    await CALLS.Responses({ previous_response_id: (await CALLS.Responses()).id });
    await CALLS.Responses({ previous_response_id: 'resp_elsewhere' });
    const [first, second, third] = rig.events('budget.reserved').map(({ reserved_usd }) => reserved_usd);
    expect(second - first).toBeCloseTo((12_300 * 3.75) / 1e6, 3);
    expect(third).toBeGreaterThan(3.75);
  });

  it('to an unknown model is charged the dearest price, with one warning', async () => {
    await start({ usage: { input: 100, output: 10 } });
    await CALLS.Chat({ model: 'home-made' });
    await CALLS.Chat({ model: 'home-made' });
    expect((await rig.close()).cost_usd).toBeGreaterThanOrEqual((2 * (100 * 150 + 10 * 600)) / 1e6);
    expect(rig.warnings).toEqual([expect.stringContaining('openai/home-made has no known price')]);
  });
});

describe('the meter', () => {
  it('says that no key is set when a compatible server wants one', async () => {
    rig = await startRig({}, undefined, false);
    await expect(CALLS.Chat()).rejects.toMatchObject({ status: 401 });
    await rig.close();
    expect(rig.warnings).toEqual([expect.stringContaining('midwatch secrets set OPENAI_API_KEY')]);
  });

  it('passes free routes, meters embeddings, and refuses other routes by name', async () => {
    await start({ usage: { input: 1000 } });
    expect(await rig.anthropic.messages.countTokens({ model: 'm', messages })).toEqual({ input_tokens: 7 });
    expect((await rig.openai.models.list()).data).toHaveLength(1);
    expect((await rig.openai.embeddings.create({ model: 'm', input: ['a', 'b'] })).data).toHaveLength(2);
    await expect(rig.openai.images.generate({ prompt: 'a ship' })).rejects.toThrow(
      /403.*POST \/v1\/images\/generations/,
    );
    await expect(rig.anthropic.messages.batches.create({ requests: [] })).rejects.toThrow(/messages\/batches/);
    expect(await rig.close()).toEqual({ calls: 1, tokens: 1000, cost_usd: 0.003 });
    expect(sent()).toHaveLength(3);
  });

  it('sends on no request that is malformed, too large, or without a living key', async () => {
    await start();
    const status = async (body, headers) => (await rig.post('/openai/v1/responses', body, headers)).status;
    for (const body of ['', '{', '[]', '{"model":1}']) expect(await status(body)).toBe(400);
    expect(await status(' '.repeat(METER_LIMITS.requestBytes + 1))).toBe(413);
    expect(await status({ model: 'm' }, { authorization: `Bearer ${rig.providers.openai.key}` })).toBe(401);
    await rig.close();
    expect(await status({ model: 'm' })).toBe(401);
    expect(sent()).toEqual([]);
  });

  it('covers each call of a burst with a reservation made ahead, and gives back the rest', async () => {
    const uncovered = [];
    await start(
      (_, count) => {
        const unused = rig.events('budget.settled').filter(({ outcome }) => outcome === 'unused');
        if (rig.events('budget.reserved').length - unused.length < count) uncovered.push(count);
        return { usage: { input: 10, output: 10 } };
      },
      { per_day_usd: 100 },
    );
    await eventually(async () => {
      await Promise.all(Array.from({ length: 10 }, () => CALLS.Chat()));
      expect(
        rig.events('budget.reserved').length - rig.events('budget.reserved').filter(({ model }) => model).length,
      ).toBeGreaterThan(40);
    });
    const { cost_usd } = await rig.close();
    expect([uncovered, cost_usd]).toEqual([[], rig.providers.openai.billedUsd(PRICE)]);
    expect(rig.events('budget.settled')).toHaveLength(rig.events('budget.reserved').length);
  });
});
