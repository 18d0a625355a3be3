import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import which from 'which';
import { loadEmbedded } from '#libs/embedded';
import { eventually, report, startCluster, startProvider, startReceiver, startUp, tempFolder } from '#libs/testing';

const MAIN = join(__dirname, '../../../dist/apps/cli/src/main.js');
const withPromtool = (process.env.CI ?? which.sync('promtool', { nothrow: true })) ? it : it.skip;
const TRIGGER = 'POST /api/v1/runners/trigger';
const [INSTRUCTIONS, INPUT, ARGUMENT, SECRET] = ['Count the otters.', 'input-heron', 'argument-vole', 'hush-7c1d9e42'];
const STATE_ERROR = report({ error: { class: 'state', symptom: 'symptom-stoat' } });
const CALL_MODEL = `node -e 'const { OPENAI_BASE_URL: url, OPENAI_API_KEY: key } = process.env;
  const body = JSON.stringify({ model: "test", input: "prompt-lynx", max_output_tokens: 100 });
  fetch(url + "/responses", { method: "POST", headers: { authorization: "Bearer " + key }, body }).then((r) => r.text())'`;

const contextOf = (digit, flags = '01') => `00-${digit.repeat(32)}-${digit.repeat(16)}-${flags}`;
const traceIdOf = (traceparent) => traceparent.slice(3, 35);

/** An OTLP/HTTP receiver. */
async function startCollector() {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, bytes: await buffer(request) });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, stop };
}

function spansIn(requests) {
  const valuesOf = (attributes) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  return requests
    .flatMap(({ bytes }) => JSON.parse(bytes).resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans
        .flatMap(({ spans }) => spans)
        .map((span) => ({ ...span, resource: valuesOf(resource.attributes), values: valuesOf(span.attributes) })),
    );
}

const samplesIn = (text) =>
  Object.fromEntries([...text.matchAll(/^([^#\s]\S*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]));

function trigger(gateway, body, traceparent) {
  return gateway.api('POST', '/api/v1/runners/trigger', body, traceparent && { traceparent });
}

describe('under `up`, with OTEL_* set', () => {
  let up, collector, provider, pager, pingKey;
  const runs = {};

  beforeAll(async () => {
    const usage = { input: 100, cache_read: 20, output: 10 };
    const tools = [
      { name: 'run_script', input: { path: 'scripts/note.sh', args: [ARGUMENT] } },
      { name: 'read_file', input: { path: 'missing.md' } },
    ];
    // The skill's second call finds its key refused.
    const script = ({ body }) => (body.messages?.length > 2 ? { error: { status: 401 } } : { usage, tools });
    [collector, provider, pager] = await Promise.all([
      startCollector(),
      startProvider('openai', script),
      startReceiver(),
    ]);
    up = await startUp({
      env: {
        OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
        OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
        OTEL_EXPORTER_OTLP_HEADERS: 'x-tenant=ours',
        OTEL_SERVICE_NAME: 'night-shift',
        // No span leaves until the processes stop.
        OTEL_BSP_SCHEDULE_DELAY: '3600000',
        OPENAI_BASE_URL: provider.url,
        OPENAI_API_KEY: provider.key,
        LEDGER_TOKEN: SECRET,
      },
    });
    const { client } = up;
    // A channel for each runner, or their notices might be grouped into one.
    const webhook = { type: 'webhook', url: pager.url, secret: pager.secret };
    const alertsTo = (channel) => ({ page: channel, log: channel });
    await client.save({
      channels: { pager1: webhook, pager2: webhook, pager3: webhook },
      prices: { 'openai/test': { input: 1000, output: 1000 } },
      budget: { per_day_usd: 500 },
      external_check_url: '',
    });
    const folder = tempFolder();
    mkdirSync(join(folder, 'census/scripts'), { recursive: true });
    writeFileSync(join(folder, 'census/SKILL.md'), `---\nname: census\ndescription: Counts.\n---\n${INSTRUCTIONS}\n`);
    writeFileSync(join(folder, 'census/scripts/note.sh'), `echo "$TRACEPARENT" > ${client.dir}/script`);
    const agent = {
      runner: 'otter-count',
      skill: './census',
      model: 'openai/test',
      tools: ['scripts'],
      alerts: alertsTo('pager1'),
    };
    writeFileSync(join(folder, 'agent.yaml'), JSON.stringify(agent));
    expect(await up.cli('apply', folder)).toMatchObject({ code: 0 });
    const printTrace = 'echo "$TRACEPARENT"';
    await client.save(
      {
        runner: 'ledger-sync',
        entrypoint: `${printTrace} > command; ${CALL_MODEL}; echo "$TOKEN"; ${STATE_ERROR}`,
        schedule: '* * * * * *',
        env: { TOKEN: '${LEDGER_TOKEN}' },
        meter: ['openai'],
        alerts: alertsTo('pager2'),
      },
      { runner: 'echoer', entrypoint: printTrace, overlap: 'allow' },
      { runner: 'picky-import', entrypoint: report({ dead_letter: { item: 1, reason: 'no such customer' } }) },
      { runner: 'outside-job', external: true, period: '1d', alerts: alertsTo('pager3') },
      { monitor: 'shop-front', http: { url: `${up.url}/health` }, interval: '1s', production: false },
      { monitor: 'old-site', http: { url: `${up.url}/health` }, interval: '1h', production: false },
    );
    await up.api('POST', '/api/v1/monitors/old-site/pause');
    const { ping_url } = await client.runner('outside-job');
    pingKey = ping_url.split('/').at(-1);
    await fetch(`${ping_url}/fail`);

    const start = async (...given) => (await trigger(up, ...given)).body;
    runs.agent = await start({ runner_id: 'otter-count', input: INPUT }, contextOf('a'));
    runs.unsampled = await start({ runner_id: 'echoer' }, contextOf('b', '00'));
    runs.garbled = await start({ runner_id: 'echoer' }, 'not-a-context');
    runs.batch = await start([{ runner_id: 'echoer' }, { runner_id: 'picky-import' }]);
    await fetch(`${up.url}/api/v1/runners/trigger`, { method: 'POST', headers: { traceparent: contextOf('c') } });
    const started = Object.values(runs).flat();
    await Promise.all(started.map(({ run_id }) => client.ended(run_id)));
    await eventually(() => {
      const told = pager.deliveries.map(({ body }) => body.text).join();
      for (const name of ['otter-count', 'ledger-sync', 'outside-job']) expect(told).toContain(name);
    });
    [runs.slot] = await client.settle('ledger-sync');
    for (const run of started) run.printed = (await client.printed(run.run_id)).trim();
  });
  afterAll(() => Promise.all([up?.stop(), collector?.stop(), provider?.stop(), pager?.stop()]));

  describe('metrics', () => {
    const openMetrics = async () => (await fetch(`${up.url}/metrics`)).text();

    it('has lag, delay, dead letters, spend and monitors, and names nothing to a caller with no token', async () => {
      const spent = provider.billedUsd({ input: 1000, output: 1000 });
      expect(spent).toBe(0.26);
      await eventually(async () =>
        expect(samplesIn(await openMetrics())).toMatchObject({
          midwatch_database_up: 1,
          'midwatch_consumer_lag_events{service="alerter"}': expect.any(Number),
          midwatch_schedule_delay_seconds: 0,
          midwatch_dead_letters: (await up.api('GET', '/api/v1/dead-letters')).body.items.length,
          'midwatch_spend_dollars{period="month"}': spent,
          'midwatch_budget_dollars{period="day"}': 500,
          'midwatch_monitors{state="healthy"}': 1,
          'midwatch_monitors{state="paused"}': 1,
          'midwatch_monitors{state="failing"}': 0,
        }),
      );
      const text = await openMetrics();
      expect(samplesIn(text).midwatch_dead_letters).toBeGreaterThan(0);
      expect(samplesIn(text).midwatch_slots_total).toBeGreaterThan(0);
      expect(text).not.toMatch(/otter|ledger|picky|shop-front|old-site|pager/);
    });

    it('names monitors and runners to a token', async () => {
      expect((await fetch(`${up.url}/api/v1/metrics`)).status).toBe(401);
      expect(samplesIn((await up.api('GET', '/api/v1/metrics')).text)).toMatchObject({
        midwatch_database_up: 1,
        'midwatch_monitor_state{monitor="shop-front",state="healthy"}': 1,
        'midwatch_monitor_state{monitor="old-site",state="paused"}': 1,
        'midwatch_runner_spend_dollars{runner="otter-count",period="month"}': 0.13,
        'midwatch_subject_dead_letters{subject="picky-import"}': 1,
      });
    });

    withPromtool('passes `promtool check metrics`', async () => {
      for (const input of [await openMetrics(), (await up.api('GET', '/api/v1/metrics')).text]) {
        expect(input).toContain('midwatch_monitors');
        const { status, stderr } = spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' });
        expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
      }
    });
  });

  describe('the spans that it sends as it stops', () => {
    let spans, sentEarly;
    const traceOfRun = ({ run_id }) => spans.find(({ values }) => values['midwatch.run.id'] === run_id)?.traceId;
    const inTrace = (id) => spans.filter(({ traceId }) => traceId === id);
    const named = (trace, name) => trace.filter((span) => span.name === name);
    const asContext = ({ traceId, spanId }) => `00-${traceId}-${spanId}-01`;
    /** Each span as "parent > child". */
    const edges = (trace) =>
      trace.map(({ name, parentSpanId }) => `${trace.find(({ spanId }) => spanId === parentSpanId)?.name} > ${name}`);

    beforeAll(async () => {
      sentEarly = collector.requests.length;
      expect(await up.stop()).toBe(0);
      spans = spansIn(collector.requests);
    });

    it('are flushed by each process, as the standard variables say', () => {
      expect(sentEarly).toBe(0);
      for (const request of collector.requests)
        expect(request).toMatchObject({ path: '/v1/traces', headers: { 'x-tenant': 'ours' } });
      expect(new Set(spans.map(({ resource }) => resource['service.name']))).toEqual(new Set(['night-shift']));
      expect(new Set(spans.map(({ resource }) => resource['service.instance.id'])).size).toBe(2);
    });

    it("continue a caller's trace from the trigger through the broker, model and tools to the notice", () => {
      const trace = inTrace(traceIdOf(contextOf('a')));
      expect(edges(trace)).toEqual(
        expect.arrayContaining([
          `${TRIGGER} > send MIDWATCH_WORK`,
          `${TRIGGER} > receive MIDWATCH_WORK`,
          `${TRIGGER} > invoke_agent census`,
          'invoke_agent census > chat test',
          'invoke_agent census > execute_tool run_script',
          `${TRIGGER} > process runner.completed`,
          `${TRIGGER} > notify webhook`,
        ]),
      );
      expect(named(trace, TRIGGER)).toMatchObject([
        { parentSpanId: 'a'.repeat(16), values: { 'http.response.status_code': 202 } },
      ]);
      const call = { 'gen_ai.operation.name': 'chat', 'gen_ai.provider.name': 'openai' };
      expect(named(trace, 'chat test')).toMatchObject([
        { values: { ...call, 'gen_ai.usage.input_tokens': 120, 'gen_ai.usage.output_tokens': 10 } },
        { values: { ...call, 'error.type': '401' }, status: { code: 2 } },
      ]);
      expect(named(trace, 'execute_tool read_file')).toMatchObject([{ values: { 'error.type': 'declined' } }]);
      const [attempt] = named(trace, 'invoke_agent census');
      expect(attempt.values).toMatchObject({ 'midwatch.run.id': runs.agent.run_id, 'error.type': 'failed' });
      expect(up.client.lines('script')).toEqual([asContext(attempt)]);
    });

    it("begin a trace at a slot, with a metered command's calls and its TRACEPARENT", () => {
      const trace = inTrace(traceOfRun(runs.slot));
      expect(edges(trace)).toEqual(
        expect.arrayContaining([
          'append run.queued > receive MIDWATCH_WORK',
          'append run.queued > attempt ledger-sync',
          'attempt ledger-sync > chat test',
          'append run.queued > notify webhook',
        ]),
      );
      expect(named(trace, 'append run.queued')[0].values['midwatch.slot']).toBe(runs.slot.slot);
      expect(up.client.lines('command')).toEqual(named(trace, 'attempt ledger-sync').map(asContext));
    });

    it("follow an external job's failure to its notice", () => {
      const notice = named(spans, 'notify webhook').find(({ values }) => values['midwatch.subject'] === 'outside-job');
      expect(edges(inTrace(notice.traceId))).toContain('append runner.completed > notify webhook');
    });

    it("each have their parent, but for the caller's own", () => {
      const known = new Set([contextOf('a'), ...spans.map(asContext)]);
      const children = spans.filter(({ parentSpanId }) => parentSpanId);
      expect(children.length).toBeGreaterThan(20);
      expect(children.filter((span) => !known.has(asContext({ ...span, spanId: span.parentSpanId })))).toEqual([]);
    });

    it('give a trace of its own to each run of a batch, and to a run whose header is not a context', () => {
      const own = [...runs.batch, runs.garbled].map(traceOfRun);
      expect(new Set(own).size).toBe(3);
      for (const id of own) expect(edges(inTrace(id))).toContain(`${TRIGGER} > receive MIDWATCH_WORK`);
    });

    it('leave out a trace that its caller did not sample, and a request with no token', () => {
      expect([...inTrace('b'.repeat(32)), ...inTrace('c'.repeat(32))]).toEqual([]);
      expect(runs.unsampled.printed).toMatch(/^00-b{32}-[0-9a-f]{16}-00$/);
    });

    it('hold no secret, prompt, input, argument, symptom or ping key', () => {
      const sent = Buffer.concat(collector.requests.map(({ bytes }) => bytes)).toString();
      const secrets = [SECRET, provider.key, pager.secret, pager.url, up.token, up.databaseUrl, pingKey, 'mw-meter-'];
      const texts = [INSTRUCTIONS, INPUT, ARGUMENT, 'prompt-lynx', 'symptom-stoat', 'missing.md'];
      expect([...secrets, ...texts].filter((text) => sent.includes(text))).toEqual([]);
    });
  });
});

describe('under `serve`', () => {
  let cluster;
  beforeAll(async () => (cluster = await startCluster()));
  afterEach(() => cluster.killServices());
  afterAll(() => cluster?.stop());

  it('loads no OpenTelemetry without a variable, and hands a command only a trace that a caller samples', async () => {
    const hook = join(tempFolder(), 'hook.js');
    writeFileSync(hook, `process.on('exit', () => console.error(JSON.stringify(Object.keys(require.cache))));`);
    const env = { NODE_OPTIONS: `--require ${hook}` };
    const served = await cluster.serve(['gateway', 'relay', 'executor', 'projector'], { env });
    const { client } = served;
    await client.save({ runner: 'echoer', entrypoint: 'echo "${TRACEPARENT-none}"', overlap: 'allow' });
    const printedWith = async (traceparent) => {
      const { run_id } = (await trigger(served, { runner_id: 'echoer' }, traceparent)).body;
      return client.ended(run_id).then(() => client.printed(run_id));
    };
    expect(await Promise.all([printedWith(), printedWith(contextOf('d'))])).toEqual(['none\n', `${contextOf('d')}\n`]);

    await served.stop();
    await eventually(() => expect(served.output()).toContain('node_modules/pino/'));
    expect(served.output()).not.toContain('@opentelemetry/sdk');
    expect(served.output()).not.toContain('open-telemetry.js');
  });

  it('speaks protobuf by default, shows what no service is taking, and outlives its collector', async () => {
    const collector = await startCollector();
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_BSP_SCHEDULE_DELAY: '20' };
    const gateway = await cluster.serve(['gateway'], { env: { ...env, OTEL_EXPORTER_OTLP_TIMEOUT: '1000' } });
    // It waits for no projector.
    const documents = [{ file: '/tick.yaml', body: { runner: 'tick', builtin: 'noop', schedule: '* * * * * *' } }];
    await gateway.api('POST', '/api/v1/apply', { documents });
    await trigger(gateway, { runner_id: 'tick' }, contextOf('e'));
    await eventually(() => expect(collector.requests[0].bytes.toString('hex')).toContain('e'.repeat(32)));
    expect(collector.requests[0].headers['content-type']).toBe('application/x-protobuf');

    await collector.stop();
    expect((await trigger(gateway, { runner_id: 'echoer' })).status).toBe(202);
    await eventually(async () => {
      const samples = samplesIn((await gateway.api('GET', '/metrics')).text);
      expect(samples.midwatch_schedule_delay_seconds).toBeGreaterThan(0);
      expect(samples.midwatch_run_wait_seconds).toBeGreaterThan(0);
      expect(samples['midwatch_consumer_lag_events{service="projector"}']).toBeGreaterThan(0);
    });
    expect(await gateway.stop()).toBe(0);
    const lines = gateway.output().trim().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toContainEqual({
      level: 'warn',
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      msg: expect.stringContaining('Spans were dropped'),
    });
  });

  it('logs readable lines on a terminal', async () => {
    const { tethered } = await loadEmbedded();
    const command = `exec '${process.execPath}' '${MAIN}' serve relay --port 0`;
    const [program, ...args] = tethered(['script', '-qec', command, '/dev/null']);
    const servers = { DATABASE_URL: cluster.postgres.url, NATS_URL: cluster.nats.url };
    const env = { PATH: process.env.PATH, ...servers, MIDWATCH_SECRET: 'f'.repeat(64), NO_COLOR: '1' };
    const terminal = spawn(program, args, { env });
    const closed = once(terminal, 'close');
    let shown = '';
    terminal.stdout.on('data', (bytes) => (shown += bytes));
    try {
      await eventually(() => expect(shown).toMatch(/^\[\d\d:\d\d:\d\d\.\d+\] INFO: relay started at http/m));
    } finally {
      terminal.stdin.write('\x03');
      await closed;
    }
  });
});
