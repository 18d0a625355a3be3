import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import { HOLD, SigningProber, eventually, report, startReceiver, startSmtp, startUp } from '#libs/testing';

const ROLES = ['read', 'trigger', 'operate', 'admin'];
const tokens = {};
/** What `populate` made. A path's `{parameter}` defaults to the entry of that name. */
const made = {};

/**
 * Each route's role, or null for none, and then the requests that it must accept, which are sent in this order.
 * A request is `{id, query, body}`, or a function that gives one. A GET for the role `read` that needs only the
 * defaults has no line.
 */
// prettier-ignore
const ROUTES = {
  'GET /health': [null],
  'GET /metrics': [null],
  'GET /api/v1/openapi.json': [null],
  'GET /api/v1/events.schema.json': [null],
  'GET /status': [null],
  'GET /status/{kind}/{badge}': [null, {}, { query: '?uptime=30d' }],
  'GET /ack/{link}': [null],
  'POST /ack/{link}': [null, { body: new URLSearchParams({ answer: 'snooze' }) }],
  'POST /api/v1/session': [null, () => ({ body: { secret: tokens.read } })],

  'POST /api/v1/login-links': ['read'],
  'DELETE /api/v1/session': ['read'],
  'GET /api/v1/events/stream': ['read', { query: '?after=0' }],
  'GET /api/v1/schedule': ['read', { query: '?cron=@daily' }],
  'GET /api/v1/uptime': ['read', { query: '?monitors=site' }],
  'GET /api/v1/runs/recent': ['read', { query: '?runners=broken' }],

  'POST /api/v1/runners/trigger': ['trigger', { body: { runner_id: 'held' } }, { body: [{ runner_id: 'held', input: [1] }] }],
  'POST /api/v1/events': ['trigger', { body: { type: 'invoice.sent' } }],
  'POST /api/v1/work-items': ['trigger', { body: { title: 'Call back' } }],

  'POST /api/v1/runners/runs/{run_id}/cancel': ['operate'],
  'PUT /api/v1/runners/runs/{run_id}/rating': ['operate', () => ({ id: made.ended, body: { rating: 'up' } })],
  'POST /api/v1/runners/{name}/pause': ['operate'],
  'POST /api/v1/runners/{name}/resume': ['operate'],
  'POST /api/v1/runners/{name}/check': ['operate'],
  'POST /api/v1/runners/{name}/silence': ['operate', { body: { seconds: 60 } }, { body: { seconds: 0 } }],
  'POST /api/v1/runners/{name}/kill': ['operate', { body: { reason: 'wrong totals' } }],
  'POST /api/v1/runners/{name}/revive': ['operate'],
  'POST /api/v1/incidents/{incident_id}/entry': ['operate', { body: { fix: 'Deleted the rows' } }],
  'POST /api/v1/incidents/{incident_id}/snooze': ['operate', { body: { seconds: 60 } }],
  'POST /api/v1/incidents/{incident_id}/ack': ['operate'],
  'POST /api/v1/incidents/{incident_id}/resolve': ['operate'],
  'POST /api/v1/runners/{name}/unfreeze': ['operate'],
  'POST /api/v1/monitors/{name}/check': ['operate'],
  'POST /api/v1/monitors/{name}/silence': ['operate', { body: { seconds: 60 } }],
  'POST /api/v1/monitors/{name}/pause': ['operate'],
  'POST /api/v1/monitors/{name}/resume': ['operate'],
  'POST /api/v1/dead-letters/{dead_letter_id}/retry': ['operate', () => ({ id: made.letters[0] })],
  'POST /api/v1/dead-letters/{dead_letter_id}/discard': ['operate', () => ({ id: made.letters[1] })],
  'POST /api/v1/outputs/{output_id}/approve': ['operate'],
  'POST /api/v1/outputs/{output_id}/retry': ['operate'],
  'PUT /api/v1/outputs/{output_id}/item-status': ['operate', { body: { item_status: 'done' } }],
  'POST /api/v1/outputs/{output_id}/reject': ['operate', () => ({ id: made.outputs[1] })],
  'POST /api/v1/outputs/approve': ['operate', () => ({ body: { output_ids: [made.outputs[2]] } })],
  'POST /api/v1/outputs/retry': ['operate', () => ({ body: { output_ids: [made.outputs[2]] } })],
  'POST /api/v1/outputs/reject': ['operate', () => ({ body: { output_ids: [made.outputs[3]] } })],
  'POST /api/v1/queue/{position}/retry': ['operate'],
  'POST /api/v1/digest': ['operate', { body: {} }, { body: { send: true } }],

  'POST /api/v1/apply': ['admin', { body: { documents: [{ body: { runner: 'new', builtin: 'noop' } }] } }],
  'PUT /api/v1/runners/{name}': ['admin', { id: 'spare', body: { builtin: 'noop' } }],
  'DELETE /api/v1/runners/{name}': ['admin', { id: 'spare' }, { id: 'new' }],
  'PUT /api/v1/monitors/{name}': ['admin', () => ({ id: 'other', body: { http: { url: `${up.url}/health` } } })],
  'DELETE /api/v1/monitors/{name}': ['admin', { id: 'other' }],
  'POST /api/v1/external-check': ['admin', () => ({ body: { url: `${up.url}/status` } })],
  'POST /api/v1/channels/{name}/test': ['admin', { id: 'audit' }],
  'POST /api/v1/mail/confirm': ['admin'],
  'POST /api/v1/probers': ['admin', { body: { network_label: 'cloud' } }],
  'DELETE /api/v1/probers/{id}': ['admin', () => ({ id: made.prober })],
  'PUT /api/v1/secrets/{name}': ['admin', { id: 'KEY', body: { value: 'some value' } }],
  'GET /api/v1/secrets': ['admin'],
  'DELETE /api/v1/secrets/{name}': ['admin', { id: 'KEY' }],
  'POST /api/v1/tokens': ['admin', { body: { role: 'read' } }],
  'GET /api/v1/tokens': ['admin'],
  'DELETE /api/v1/tokens/{token_id}': ['admin'],
  'POST /api/v1/backtest': ['admin', { body: { documents: [], seconds: 60 } }],
  'GET /api/v1/doctor': ['admin'],
  'GET /api/v1/archive': ['admin'],
  'POST /api/v1/archive': ['admin', () => ({ body: made.archive })],
  'POST /api/v1/erasures': ['admin', { body: { name: 'spare' } }],
  'POST /api/v1/replay': ['admin', { body: { verify: true } }],
};

let up;
let receiver;
let smtp;
let document;
let routes;
/** These take a prober's signature, and no token. */
let signed;
let ajv;

beforeAll(async () => {
  [receiver, smtp] = await Promise.all([startReceiver(), startSmtp()]);
  up = await startUp({ env: smtp.env });
  const { client } = up;
  for (const role of ROLES) tokens[role] = (await client.createToken({ role, name: role })).token;
  document = (await up.api('GET', '/api/v1/openapi.json')).body;
  ajv = new Ajv({ strict: false }).addSchema(document, 'openapi');
  const all = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      role: operation['x-role'] ?? null,
      responses: operation.responses,
      pointer: `openapi#/paths/${encodeURIComponent(path.replaceAll('/', '~1'))}/${method}`,
    })),
  );
  signed = all.filter(({ name }) => name.includes('/prober/'));
  routes = all.filter((route) => !signed.includes(route));
  const chunks = [];
  for await (const chunk of client.exportArchive()) chunks.push(chunk);
  made.archive = new Blob(chunks);
  await populate(client);
});
afterAll(() => Promise.all([up?.stop(), receiver?.stop(), smtp?.stop()]));

/** Makes one of everything that a route can name. */
async function populate(client) {
  const letter = (item) => ({ dead_letter: { item, reason: 'no such customer' } });
  const output = (key) => ({ output: { target: 'work_item', title: 'Fix it', body: 'Paid twice.', key } });
  const frozen = report({ error: { class: 'state', symptom: 'drift' } });
  const channels = { audit: { type: 'webhook', url: receiver.url, secret: receiver.secret } };
  writeFileSync(join(client.dir, 'rows.json'), '[{"id": 1}]');
  await client.save(
    { owner_email: 'ops@example.org', external_check_url: `${up.url}/health`, channels },
    { runner: 'held', entrypoint: `${report({ heartbeat: 'page 1' })}; echo hello; ${HOLD}`, overlap: 'allow' },
    { runner: 'broken', entrypoint: frozen, schedule: '0 0 29 2 *', public: true },
    { runner: 'loud', entrypoint: frozen, alerts: { page: 'audit' } },
    { runner: 'picky', entrypoint: report(letter(1), letter(2)) },
    { runner: 'audit', entrypoint: report(...[...'abcd'].map(output)), outputs: [{ target: 'work_item' }] },
    { runner: 'books', entrypoint: 'exit 1', on: [{ event: 'invoice.paid' }] },
    { runner: 'rows', builtin: 'sync', with: { collection: 'rows', file: 'rows.json', key: 'id' } },
    { monitor: 'site', http: { url: `${up.url}/health` }, interval: '1s', public: true },
  );
  await up.api('POST', '/api/v1/events', { type: 'invoice.paid' });
  const [ended] = await Promise.all(['broken', 'loud', 'picky', 'audit', 'rows'].map((name) => client.finish(name)));
  const run_id = await client.start('held');
  const listed = (path, count, wanted = () => true) =>
    eventually(async () => {
      const items = (await up.api('GET', `/api/v1${path}`)).body.items.filter(wanted);
      expect([path, items.length]).toEqual([path, count]);
      return items;
    });
  await eventually(async () => expect((await client.run(run_id)).heartbeat).toBeDefined());
  const outputs = (await listed('/outputs', 4)).map(({ output_id }) => output_id);
  const letters = await listed('/dead-letters', 2, ({ subject }) => subject === 'picky');
  Object.assign(made, {
    run_id,
    ended: ended.run_id,
    incident_id: (await listed('/incidents?subject=broken', 1))[0].incident_id,
    token_id: (await client.createToken({ role: 'read' })).token_id,
    prober: (await up.api('POST', '/api/v1/probers', { network_label: 'home' })).body.prober_id,
    position: (await listed('/queue?status=failed', 1))[0].position,
    letters: letters.map(({ dead_letter_id }) => dead_letter_id),
    output_id: outputs[0],
    outputs,
    kind: 'monitors',
    badge: 'site.svg',
    link: await eventually(() => /\/ack\/(\S+)/.exec(receiver.deliveries.map(({ body }) => body.text).join('\n'))[1]),
  });
}

function defaultId(path, parameter) {
  if (parameter !== 'name') return made[parameter];
  return { runners: 'broken', monitors: 'site', collections: 'rows' }[path.split('/')[3]];
}

/** Of a stream of events, it reads only the first. */
async function call(route, token, { id, query = '', body } = {}) {
  const [method, path] = route.name.split(' ');
  const reply = await fetch(up.url + path.replace(/\{(\w+)\}/g, (_, name) => id ?? defaultId(path, name)) + query, {
    method,
    headers: { 'midwatch-session': '1', ...(token && { authorization: `Bearer ${token}` }) },
    body: body instanceof URLSearchParams || body instanceof Blob ? body : JSON.stringify(body),
    redirect: 'manual',
  });
  const type = reply.headers.get('content-type')?.split(';')[0];
  if (type !== 'text/event-stream') return { reply, type, text: await reply.text() };
  let text = '';
  for await (const more of reply.body.pipeThrough(new TextDecoderStream())) {
    const data = /^data: (.*)\n/m.exec((text += more));
    if (data) return { reply, type, text: data[1] };
  }
}

function expectDocumented(route, { reply, type, text }) {
  const key = reply.status < 400 ? reply.status : 'default';
  const where = `${route.name} ${reply.status}`;
  const types = Object.keys(route.responses[key].content ?? {});
  expect([where, types.find((one) => one === type) ?? types[0]]).toEqual([where, type]);
  if (!route.responses[key].content?.[type].schema) return;
  ajv.validate(`${route.pointer}/responses/${key}/content/${type.replace('/', '~1')}/schema`, JSON.parse(text));
  expect([where, ajv.errors]).toEqual([where, null]);
}

it('gives each route the role in its line, and has a line for every route but a plain read', () => {
  const roles = routes.filter(({ name, role }) => name in ROUTES || role !== 'read' || !name.startsWith('GET '));
  expect(Object.fromEntries(roles.map(({ name, role }) => [name, role]))).toEqual(
    Object.fromEntries(Object.entries(ROUTES).map(([name, [role]]) => [name, role])),
  );
});

it.each([undefined, 'unknown', ...ROLES])('holds every route to its role, for the token: %s', async (holder) => {
  const token = holder === 'unknown' ? `${tokens.admin.slice(0, -4)}0000` : tokens[holder];
  for (const route of routes) {
    // A request that gets past the guard is refused for its key or its id, or does no harm.
    const body = route.name.startsWith('GET') ? undefined : { unknown_key: 1 };
    const answer = await call(route, token, { id: 'nothing', query: '?after=0', body });
    const { status, headers } = answer.reply;
    const rank = ROLES.indexOf(holder);
    const expected = rank >= ROLES.indexOf(route.role) ? 'let in' : rank < 0 ? 401 : 403;
    const outcome = [200, 201, 204, 400, 404, 409].includes(status) ? 'let in' : status;
    expect([route.name, outcome]).toEqual([route.name, expected]);
    if (status === 401) expect(headers.get('www-authenticate')).toBe('Bearer');
    expectDocumented(route, answer);
  }
});

it('answers every route as its OpenAPI document says', async () => {
  const place = ({ name }) => Object.keys(ROUTES).indexOf(name);
  for (const route of routes.toSorted((a, b) => place(a) - place(b))) {
    const [, first = {}, ...others] = ROUTES[route.name] ?? [];
    for (const request of [first, ...others]) {
      const answer = await call(route, tokens[route.role], typeof request === 'function' ? request() : request);
      expect([route.name, answer.reply.status < 400 || answer.text]).toEqual([route.name, true]);
      expectDocumented(route, answer);
    }
  }
});

it("describes a prober's requests too, and no shape that nothing uses", async () => {
  const prober = await SigningProber.create(up, 'signed');
  await up.client.save({ monitor: 'signed', http: up.url, probes: { far: prober.id } });
  const bodies = { poll: {}, attempts: { attempts: [{ monitor: 'signed' }] } };
  expect(signed.map(({ name }) => name)).toEqual(Object.keys(bodies).map((one) => `POST /api/v1/prober/${one}`));
  for (const [index, [purpose, body]] of Object.entries(bodies).entries()) {
    for (const [status, signing] of [[200], [401, { key: 'wrong' }]]) {
      const { text, ...reply } = await prober.send(purpose, body, signing);
      expect(reply.status).toBe(status);
      expectDocumented(signed[index], { reply, type: reply.headers.get('content-type'), text });
    }
  }
  const used = [...JSON.stringify(document).matchAll(/"#\/components\/schemas\/([^"]+)"/g)].map(([, name]) => name);
  expect(new Set(Object.keys(document.components.schemas))).toEqual(new Set(used));
});

it("has recorded who took each of the dashboard's actions", async () => {
  const byOthers = (await up.client.log()).filter(({ data }) => ROLES.includes(data.by)).map(({ type }) => type);
  const actions = `run.queued run.rated runner.saved runner.removed runner.paused runner.resumed runner.killed runner.revived
    runner.unfrozen runner.silenced check.requested event.retried output.approved output.rejected output.updated
    monitor.saved monitor.removed monitor.paused monitor.resumed monitor.silenced monitor.check_requested
    incident.acknowledged incident.snoozed incident.resolved incident.documented dead_letter.drain_started
    dead_letter.discarded prober.created prober.revoked settings.saved channel.tested secret.saved secret.removed
    token.created token.revoked archive.exported`;
  expect(actions.split(/\s+/).filter((type) => !byOthers.includes(type))).toEqual([]);
  expect(await up.client.ended(made.run_id)).toMatchObject({ error: 'cancelled by operate' });
});

it.each([
  'a%0Ab',
  '%00',
  '%ff',
  '%ED%A0%80',
  "%22'%5C%7B,",
  '..%2F..',
  '%F0%9F%98%80',
  '%1E%1F',
  'constructor',
  'x'.repeat(300),
])('refuses an id that cannot be one, on every route: %#', async (id) => {
  for (const route of routes.filter(({ name }) => name.includes('{'))) {
    const answer = await call(route, tokens.admin, { id });
    // That is a good name for a new definition, so there it is the missing body that is refused.
    const defines = id === 'constructor' && /^PUT .*(runners|monitors)\/\{name\}$/.test(route.name);
    expect(`${route.name} ${answer.reply.status}`).toMatch(defines ? / 422$/ : / (400|404|414)$/);
    expectDocumented(route, answer);
  }
});
