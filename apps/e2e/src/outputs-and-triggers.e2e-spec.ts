import { eventually, HOLD, report, startCluster, startReceiver, startService } from '#libs/testing';
import { startFibery } from './loopback-fibery';

const stage = (target, title, more = {}) => ({ output: { target, title, body: `About ${title}`, ...more } });
const WORK_ITEM = { target: 'work_item' };
let cluster, client, api, chat;
const servers = [];

async function started(server) {
  servers.push(await server);
  return server;
}

beforeAll(async () => {
  [cluster, chat] = await Promise.all([startCluster(), started(startReceiver())]);
  ({ client, api } = await cluster.serve(['gateway', 'relay', 'scheduler', 'projector', 'executor', 'alerter']));
  await client.save({
    public_url: 'https://midwatch.example.org',
    external_check_url: chat.url,
    channels: { chat: { type: 'webhook', url: chat.url, secret: chat.secret } },
  });
});
afterAll(() => Promise.all([cluster?.stop(), ...servers.map((server) => server.stop())]));

const call = async (method, path, body) => (await api(method, `/api/v1${path}`, body)).body;
const outputsOf = async (runner) => (await call('GET', `/outputs?runner=${runner}`)).items.reverse();
const createdBy = (subject) => client.log({ type: 'work_item.created', subject });
const noticesOf = (text) => chat.deliveries.map(({ body }) => body.text).filter((sent) => sent?.includes(text));

function become(runner, ...statuses) {
  return eventually(async () => {
    const outputs = await outputsOf(runner);
    expect(outputs).toMatchObject(statuses.map((status) => ({ status })));
    return outputs;
  });
}

async function run(runner, entrypoint, keys) {
  await client.save({ runner, entrypoint, outputs: [WORK_ITEM], alerts: { log: 'chat' }, ...keys });
  return client.finish(runner);
}

describe('outputs', () => {
  it.concurrent('of a run that fails after staging are discarded, and nothing is applied', async () => {
    const hook = await started(startReceiver());
    const outputs = [WORK_ITEM, { target: 'webhook', url: hook.url, secret: hook.secret }];
    const staging = report(stage('work_item', 'a', { key: 'k' }), stage('webhook', 'b'));
    const failed = await run('crashes', `${staging}; [ -e mended ]`, { outputs, autonomy: 'automatic' });
    expect(failed).toMatchObject({ status: 'failed', produced: 0 });
    expect(await createdBy('crashes')).toEqual([]);

    await run('crashes', staging, { outputs, autonomy: 'automatic' });
    const all = await become('crashes', 'discarded', 'discarded', 'applied', 'applied');
    expect(hook.deliveries.map(({ id }) => id)).toEqual([all[3].output_id]);
    expect(hook.deliveries[0].body).toMatchObject({ kind: 'output', runner: 'crashes', title: 'b', body: 'About b' });
    expect(await createdBy('crashes')).toHaveLength(1);
  });

  it.concurrent('are held with one notice, and approving twice applies once', async () => {
    const lines = ['one', 'two', 'three'].map((title) => stage('work_item', title));
    const { run_id, produced } = await run('audit', report(...lines));
    const [one, two, three] = (await become('audit', 'held', 'held', 'held')).map(({ output_id }) => output_id);
    expect(produced).toBe(3);
    await eventually(() => expect(noticesOf(run_id)).toEqual([expect.stringContaining('example.org/review')]));

    const { token } = await call('POST', '/tokens', { role: 'operate', name: 'reviewer' });
    const approve = () =>
      api('POST', `/api/v1/outputs/${one}/approve`, undefined, { authorization: `Bearer ${token}` });
    for (const { body } of await Promise.all([approve(), approve()]))
      expect(body).toMatchObject({ status: 'applied', decided_by: 'reviewer', item_status: 'open', body: 'About one' });
    expect(await createdBy('audit')).toMatchObject([{ data: { output_id: one, title: 'one', body: 'About one' } }]);

    expect(await call('POST', '/outputs/reject', { output_ids: [two, one] })).toMatchObject({ status: 409 });
    await call('POST', '/outputs/reject', { output_ids: [two, three] });
    await call('PUT', `/outputs/${one}/item-status`, { item_status: 'done' });
    expect(await call('PUT', `/runners/runs/${run_id}/rating`, { rating: 'up' })).toMatchObject({
      rating: 'up',
      outputs: [{ status: 'applied', item_status: 'done' }, { status: 'rejected' }, { status: 'rejected' }],
    });
    const page = await call('GET', `/outputs?run_id=${run_id}&status=rejected&limit=1`);
    const rest = await call('GET', `/outputs?run_id=${run_id}&status=rejected&limit=1&cursor=${page.next_cursor}`);
    expect([page, rest]).toMatchObject([
      { items: [{ title: 'three' }] },
      { items: [{ title: 'two' }], next_cursor: null },
    ]);
  });

  it.concurrent('for an undeclared target fail the run, which names it', async () => {
    const ended = await run('strays', report(stage('work_item', 'a'), stage('insight', 'b')), { retries: 2 });
    expect(ended).toMatchObject({ status: 'failed', attempts: [{}], outputs: [{ status: 'discarded' }] });
    expect(ended.error).toContain('"insight"');
  });

  it.concurrent('of a frozen runner wait until it is unfrozen', async () => {
    const hook = await started(startReceiver());
    const outputs = [WORK_ITEM, { target: 'webhook', url: hook.url, secret: hook.secret }];
    const held = await run('icy', report(stage('work_item', 'a'), stage('webhook', 'b')), { outputs });
    await run('icy', report({ error: { class: 'state', symptom: 'drift' } }), { outputs });
    const output_ids = held.outputs.map(({ output_id }) => output_id);
    const waiting = { status: 'applying', reason: expect.stringContaining('unfreeze icy') };
    expect(await call('POST', '/outputs/approve', { output_ids })).toMatchObject([waiting, waiting]);
    expect(await createdBy('icy')).toEqual([]);
    await client.unfreeze('icy');
    await become('icy', 'applied', 'applied');
    expect([await createdBy('icy'), hook.deliveries]).toMatchObject([[{}], [{}]]);
  });

  it.concurrent('reach Slack whole, in order, as plain text, and through a 429', async () => {
    const slack = await started(startService('slack'));
    slack.answer = (response) => response.writeHead(slack.messages.length === 2 ? 429 : 200).end();
    const long = stage('slack', '<!channel> & co', { body: 'x'.repeat(7000) });
    const outputs = [{ target: 'slack', url: slack.channel.url }];
    await run('chatty', report(stage('slack', 'first'), long), { outputs, autonomy: 'automatic' });
    await become('chatty', 'applied', 'applied');
    const texts = slack.messages.map(({ body }) => body.blocks.map(({ text }) => text.text).join(''));
    const escaped = `&lt;!channel&gt; &amp; co\n\n${long.output.body}`;
    expect([slack.refused, texts]).toEqual([[], ['first\n\nAbout first', escaped, escaped]]);
    expect(JSON.stringify(await client.log({ subject: 'chatty' }))).not.toContain(slack.channel.url);
  });

  it.concurrent('that are refused for good tell someone, and a retry uses the mended runbook', async () => {
    const fibery = await started(startFibery());
    const keys = { autonomy: 'automatic', outputs: [{ ...fibery.target, type: 'Ops/Tsk' }] };
    await run('typo', report(stage('fibery_task', 'Fix it')), keys);
    const [{ output_id, reason }] = await become('typo', 'failed');
    expect(reason).toContain('There is no database Ops/Tsk');
    await eventually(() => expect(noticesOf('There is no database')).toHaveLength(1));
    expect((await call('GET', '/outputs/counts')).failed).toBe(1);

    await client.save({ runner: 'typo', entrypoint: 'true', outputs: [fibery.target] });
    await call('POST', `/outputs/${output_id}/retry`);
    await become('typo', 'applied');
    expect(fibery.tasks).toMatchObject([{ name: 'Fix it', description: 'About Fix it' }]);
  });

  it.concurrent('are applied once when the executor is killed while it applies them', async () => {
    const [hook, fibery] = await Promise.all([started(startReceiver('hang')), started(startFibery())]);
    fibery.unanswered = 1;
    const executor = (env?) => cluster.serve(['executor'], { args: ['--pool', 'doomed'], env });
    const first = await executor({ MIDWATCH_OUTPUT_TIMEOUT_MS: '1500' });
    const outputs = [{ target: 'webhook', url: hook.url, secret: hook.secret }, fibery.target];
    const lines = [stage('webhook', 'a'), stage('fibery_task', 'b')];
    await client.save({
      runner: 'killed',
      pool: 'doomed',
      autonomy: 'automatic',
      outputs,
      entrypoint: report(...lines),
    });
    await client.start('killed');
    await eventually(() => expect([hook.deliveries, fibery.tasks]).toMatchObject([[{}], [{}]]));
    await first.kill();
    hook.answer = 200;
    await executor();

    await become('killed', 'uncertain', 'applied');
    expect(hook.deliveries).toHaveLength(1);
    expect(fibery.tasks).toMatchObject([{ name: 'b', description: 'About b' }]);
    await eventually(async () => expect(JSON.stringify(await client.outbox())).toContain('may not have been written'));
  });

  it.concurrent('of a cancelled run are discarded, and a run under way cannot be rated', async () => {
    const entrypoint = `${report(stage('work_item', 'a'))}; ${HOLD}`;
    await client.save({ runner: 'stopped', entrypoint, outputs: [WORK_ITEM], autonomy: 'automatic' });
    const id = await client.start('stopped');
    await client.held(id);
    expect(await call('PUT', `/runners/runs/${id}/rating`, { rating: 'down' })).toMatchObject({ status: 409 });
    await client.cancel(id);
    expect(await client.ended(id)).toMatchObject({ status: 'cancelled', outputs: [{ status: 'discarded' }] });
  });
});

describe('triggers', () => {
  const publish = (event) => api('POST', '/api/v1/events', event);
  const contextOf = async ({ run_id }) => JSON.parse(await client.printed(run_id));
  const SHOW = 'cat "$MIDWATCH_CONTEXT"';
  const ended = ({ ended_at }) => ended_at !== null;

  function queued(type, ...statuses) {
    return eventually(async () => {
      const entries = (await call('GET', `/queue?type=${type}`)).items.reverse();
      expect(entries).toMatchObject(statuses.map((status) => ({ status })));
      return entries;
    });
  }

  it.concurrent('see no event from before their save or resume, and none that fails their filter', async () => {
    const paid = (invoice, currency = 'EUR') => publish({ type: 'invoice.paid', data: { invoice, sum: { currency } } });
    await paid(1);
    const on = [{ event: 'invoice.paid', filter: { 'sum.currency': ['EUR', 'CHF'] } }];
    await client.save({ runner: 'books', entrypoint: SHOW, on });
    await paid(2, 'USD');
    await client.pause('books');
    await paid(3);
    await client.resume('books');
    await paid(4);
    await queued('invoice.paid', 'done', 'done', 'done', 'done');
    const runs = await client.history('books');
    expect(runs).toMatchObject([{ trigger: 'event', status: 'succeeded' }]);
    expect(await contextOf(runs[0])).toMatchObject({
      trigger: { type: 'event', event: { type: 'invoice.paid', subject: 'external' } },
      input: { invoice: 4 },
      parent: null,
    });
  });

  it.concurrent('that start each other, by a chain and through an output, stop at the depth limit', async () => {
    await client.save(
      { runner: 'ping', builtin: 'noop', on: [{ event: 'insight.created' }], chain: { on_complete: ['pong'] } },
      {
        runner: 'pong',
        entrypoint: report(stage('insight', 'again')),
        outputs: [{ target: 'insight' }],
        autonomy: 'automatic',
      },
      { runner: 'onlooker', builtin: 'noop', on: [{ event: 'run.refused', filter: { runner: ['pong', 'onlooker'] } }] },
    );
    await client.start('ping');
    const pongs = await client.hasRuns('pong', 1, ({ status }) => status === 'refused');
    expect(pongs.map(({ depth }) => depth)).toEqual([1, 3, 5, 7, 9, 11]);
    expect(pongs.at(-1)).toMatchObject({ refused_by: 'too_deep', trigger: 'chain', started_at: null });
    await publish({ type: 'loop.over' });
    await queued('loop.over', 'done');
    expect([await client.history('ping'), await client.history('onlooker')].map(({ length }) => length)).toEqual([
      6, 0,
    ]);
  });

  it.concurrent("give a child its parent's summary, error and outputs, and a dry run starts none", async () => {
    const entrypoint = `${report({ summary: 'half done' }, stage('work_item', 'a'))}; ! grep -q fail "$MIDWATCH_CONTEXT"`;
    await client.save(
      { runner: 'parent', entrypoint, outputs: [WORK_ITEM], chain: { on_complete: ['heir'], on_error: ['medic'] } },
      { runner: 'heir', entrypoint: SHOW },
      { runner: 'medic', entrypoint: SHOW },
    );
    const trial = await client.ended((await client.trigger({ runner_id: 'parent', dry_run: true })).run_id);
    expect(trial).toMatchObject({ status: 'succeeded', outputs: [{ status: 'discarded' }] });
    const [good, bad] = [await client.finish('parent'), await client.finish('parent', 'fail')];
    const [medics, heirs] = [await client.hasRuns('medic', 1, ended), await client.hasRuns('heir', 1, ended)];
    expect((await Promise.all([...heirs, ...medics].map(contextOf))).map(({ parent }) => parent)).toMatchObject([
      { run_id: good.run_id, summary: 'half done', error: null, outputs: [{ status: 'held', body: 'About a' }] },
      { run_id: bad.run_id, status: 'failed', error: bad.error, outputs: [{ status: 'discarded' }] },
    ]);
  });

  it.concurrent('keep an event failed until a retry, which starts only the failed and refused runs', async () => {
    const on = [{ event: 'deploy.finished' }];
    await client.save(
      { runner: 'steady', entrypoint: HOLD, on },
      { runner: 'shaky', entrypoint: '[ -e tried ] || { touch tried; false; }', on },
      { runner: 'by-hand', builtin: 'noop', autonomy: 'manual', on },
    );
    await publish({ type: 'deploy.finished', subject: 'Shop', data: { version: 7 } });
    const [steady] = await client.hasRuns('steady', 1);
    await queued('deploy.finished', 'processing');
    client.release(steady.run_id);
    const [{ position }] = await queued('deploy.finished', 'failed');
    expect(await client.history('by-hand')).toMatchObject([{ refused_by: 'manual_only', event_position: position }]);

    expect(await call('POST', `/queue/${position}/retry`)).toMatchObject({
      retries: 1,
      subject: 'shop',
      data: { version: 7 },
    });
    await queued('deploy.finished', 'done');
    const histories = await Promise.all(['steady', 'shaky', 'by-hand'].map((runner) => client.history(runner)));
    expect(histories.map((runs) => runs.map(({ status }) => status))).toEqual([
      ['succeeded'],
      ['failed', 'succeeded'],
      ['refused', 'succeeded'],
    ]);
    expect(await call('POST', `/queue/${position}/retry`)).toMatchObject({ status: 409 });
  });

  it.concurrent("take another system's event once, under its own type, and refuse a bad one", async () => {
    const event = { specversion: '1.0', type: 'order.placed', id: 'o-1', subject: 'shop', data: { order: 1 } };
    const replies = await Promise.all([publish(event), publish(event)]);
    expect(replies.map(({ body }) => body.repeated).sort()).toEqual([false, true]);
    expect(await client.log({ type: 'order.placed' })).toMatchObject([{ subject: 'shop', data: { order: 1 } }]);
    const refused = await Promise.all(
      [
        { ...event, data: { order: 2 } },
        { type: 'runner.completed' },
        { type: 'Incident.opened' },
        { type: 'a.b.c' },
        { type: 'a.*' },
        { type: 'a.b', subject: 'a b' },
        { type: 'a.b', payload: {} },
        { type: 'a.b', data: { text: 'x'.repeat(300_000) } },
      ].map(publish),
    );
    expect(refused.map(({ status }) => status)).toEqual([409, 400, 400, 400, 400, 400, 400, 413]);
  });

  it.concurrent('hear of a work item that is posted to the API, once for its key', async () => {
    await client.save({
      runner: 'writer',
      entrypoint: SHOW,
      on: [{ event: 'work_item.created', filter: { runner: null } }],
    });
    const post = () => call('POST', '/work-items', { title: 'Write it up', key: 'w-1' });
    expect(await post()).toEqual(await post());
    const runs = await client.hasRuns('writer', 1, ended);
    expect(await Promise.all(runs.map(contextOf))).toMatchObject([{ input: { title: 'Write it up', body: '' } }]);
    expect(await createdBy('midwatch')).toHaveLength(1);
  });
});

describe('afterwards', () => {
  it('a runner that is started by its own notices stops at the depth limit', async () => {
    const on = [{ event: 'notice.captured' }];
    await run('echo', report(stage('work_item', 'again')), { on, alerts: {} });
    const runs = await client.hasRuns('echo', 1, ({ status }) => status === 'refused');
    await client.pause('echo');
    expect(runs.at(-1)).toMatchObject({ refused_by: 'too_deep', depth: 11 });
  });

  it.each(['runs', 'trigger'])('a runner named %s answers on each of its routes', async (name) => {
    await call('PUT', `/runners/${name}`, { builtin: 'noop' });
    const { paths } = await call('GET', '/openapi.json');
    const own = Object.keys(paths).filter((path) => path.includes('/runners/{name}') && paths[path].get);
    const replies = await Promise.all(own.map((path) => api('GET', path.replace('{name}', name))));
    expect(own.length).toBeGreaterThan(3);
    expect(replies.filter(({ status }) => status !== 200).map(({ text }) => text)).toEqual([]);
    expect(await client.finish(name)).toMatchObject({ runner: name, status: 'succeeded' });
  });

  it('a replay gives the same outputs, queue and snapshots', async () => {
    const { text } = await api('POST', '/api/v1/replay', { verify: true });
    const { result } = JSON.parse(text.trim().split('data: ').at(-1));
    expect(result.rebuilt.filter(({ differences }) => differences > 0)).toEqual([]);
    expect(result.rebuilt.find(({ name }) => name === 'event_queue').rows).toBeGreaterThan(0);
  });

  it('events that came while no scheduler ran are pending, and then meet the triggers of their time', async () => {
    await cluster.killServices();
    ({ client, api } = await cluster.serve(['gateway', 'relay', 'projector', 'executor']));
    const tick = (number) => call('POST', '/events', { type: 'clock.ticked', data: { number } });
    const listen = (filter) =>
      client.save({ runner: 'late', builtin: 'noop', on: [{ event: 'clock.ticked', filter }] });
    await tick(1);
    await listen({ number: [1, 2] });
    await Promise.all([tick(2), tick(3)]);
    await listen({ number: [3, 4] });
    await tick(4);
    expect((await call('GET', '/queue?type=clock.ticked&status=pending')).items).toHaveLength(4);

    await Promise.all([cluster.serve(['scheduler']), cluster.serve(['scheduler'])]);
    await eventually(async () =>
      expect((await call('GET', '/queue?type=clock.ticked&status=done')).items).toHaveLength(4),
    );
    const events = (await client.history('late')).map(({ event_position }) => call('GET', `/queue/${event_position}`));
    expect((await Promise.all(events)).map(({ data }) => data.number)).toEqual([2, 4]);
  });
});
