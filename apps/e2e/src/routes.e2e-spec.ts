import Ajv from 'ajv/dist/2020';
import { HOLD, eventually, report, startCluster, startReceiver, startSmtp } from '#libs/testing';

const ROLES = ['read', 'trigger', 'operate', 'admin'];
const tokens = {};
let cluster;
let gateway;
let receiver;
let smtp;
let routes;
let ajv;

beforeAll(async () => {
  [cluster, receiver, smtp] = await Promise.all([startCluster(), startReceiver(), startSmtp()]);
  gateway = await cluster.serve(['all'], { env: smtp.env });
  const { client } = gateway;
  for (const role of ROLES) tokens[role] = (await client.createToken({ role })).token;
  const { body: document } = await gateway.api('GET', '/api/v1/openapi.json');
  ajv = new Ajv({ strict: false }).addSchema(document, 'openapi');
  routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      role: operation['x-role'],
      responses: operation.responses,
      pointer: `openapi#/paths/${encodeURIComponent(path.replaceAll('/', '~1'))}/${method}`,
    })),
  );
  await client.save(
    { runner: 'held', entrypoint: `${report({ heartbeat: 'page 1' })}; echo hello; ${HOLD}`, overlap: 'allow' },
    { runner: 'broken', entrypoint: report({ error: { class: 'state', symptom: 'drift' } }), schedule: '0 0 29 2 *' },
  );
  await client.finish('broken');
  await eventually(async () => expect(await client.outbox()).toHaveLength(1));
});
afterAll(() => Promise.all([cluster?.stop(), receiver?.stop(), smtp?.stop()]));

/** Of a stream of events, it reads only the first. */
async function call(route, token, { id = 'nothing', query = '', body } = {}) {
  const [method, path] = route.name.split(' ');
  const reply = await fetch(gateway.url + path.replace(/\{\w+\}/, id) + query, {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body instanceof URLSearchParams ? body : JSON.stringify(body),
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

it('gives each kind of route the role that the manual names', () => {
  const needing = (role) => routes.filter((route) => route.role === role).map(({ name }) => name);
  expect(needing(undefined).sort()).toEqual([
    'GET /ack/{link}',
    'GET /api/v1/openapi.json',
    'GET /health',
    'GET /incidents/{incident_id}',
    'GET /metrics',
    'GET /runs/{run_id}',
    'POST /ack/{link}',
  ]);
  expect(needing('read').filter((name) => !name.startsWith('GET ') || /secrets|tokens/.test(name))).toEqual([]);
  expect(needing('trigger')).toEqual(['POST /api/v1/runners/trigger']);
  expect(
    needing('operate')
      .map((name) => name.split('/').at(-1))
      .sort(),
  ).toEqual('ack cancel check digest discard entry kill pause resolve resume retry revive silence unfreeze'.split(' '));
});

it.each([undefined, 'unknown', ...ROLES])('holds every route to its role, for the token: %s', async (holder) => {
  const token = holder === 'unknown' ? `${tokens.admin.slice(0, -4)}0000` : tokens[holder];
  for (const route of routes) {
    // A request that gets past the guard is refused for its key or its id, and changes nothing.
    const body = route.name.startsWith('GET') ? undefined : { unknown_key: 1 };
    const answer = await call(route, token, { query: '?after=0', body });
    const { status, headers } = answer.reply;
    const rank = ROLES.indexOf(holder);
    const expected = rank >= ROLES.indexOf(route.role) ? 'let in' : rank < 0 ? 401 : 403;
    const outcome = [200, 204, 400, 404, 409].includes(status) ? 'let in' : status;
    expect([route.name, outcome]).toEqual([route.name, expected]);
    if (status === 401) expect(headers.get('www-authenticate')).toBe('Bearer');
    expectDocumented(route, answer);
  }
});

it('answers every route as its OpenAPI document says', async () => {
  const { client } = gateway;
  const running = await client.start('held');
  await eventually(async () => expect((await client.run(running)).heartbeat).toBeDefined());
  const [{ incident_id }] = await client.incidents();
  await client.setSecret('SPARE', 'a spare value');
  const { token_id } = await client.createToken({ role: 'read' });
  const letter = (item) => ({ dead_letter: { item, reason: 'no such customer' } });
  await client.save({ runner: 'picky', entrypoint: report(letter(1), letter(2)) });
  await client.finish('picky');
  const letters = await eventually(async () => {
    const items = (await client.deadLetters()).filter(({ subject }) => subject === 'picky');
    expect(items).toHaveLength(2);
    return items.map(({ dead_letter_id }) => dead_letter_id);
  });
  const channels = { audit: { type: 'webhook', url: receiver.url, secret: receiver.secret } };
  await client.save({ owner_email: 'ops@example.org', channels });
  await client.save({ runner: 'loud', entrypoint: report({ error: { class: 'state' } }), alerts: { page: 'audit' } });
  await client.finish('loud');
  const [, link] = await eventually(() => {
    const page = receiver.deliveries.find(({ body }) => body.kind === 'page');
    return [.../\/ack\/(\S+)/.exec(page.body.text)];
  });
  const ids = { run_id: running, name: 'broken', incident_id, token_id, link };
  const requests = {
    'POST /api/v1/runners/trigger': [{ body: { runner_id: 'held' } }, { body: [{ runner_id: 'held', input: [1] }] }],
    'POST /api/v1/apply': [{ body: { documents: [{ body: { runner: 'new', builtin: 'noop' } }] } }],
    'POST /api/v1/external-check': [{ body: { url: 'http://127.0.0.1:9/canary' } }],
    'POST /api/v1/tokens': [{ body: { role: 'read' } }],
    'PUT /api/v1/secrets/{name}': [{ id: 'KEY', body: { value: 'some value' } }],
    'DELETE /api/v1/secrets/{name}': [{ id: 'SPARE' }],
    'POST /api/v1/replay': [{ body: { verify: true } }],
    'POST /api/v1/runners/{name}/kill': [{ body: { reason: 'wrong totals' } }],
    'POST /api/v1/runners/{name}/silence': [{ body: { seconds: 60 } }, { body: { seconds: 0 } }],
    'POST /api/v1/incidents/{incident_id}/entry': [{ body: { fix: 'Deleted the rows' } }],
    'POST /api/v1/dead-letters/{dead_letter_id}/retry': [{ id: letters[0] }],
    'POST /api/v1/dead-letters/{dead_letter_id}/discard': [{ id: letters[1] }],
    'POST /api/v1/channels/{name}/test': [{ id: 'audit' }],
    'POST /api/v1/digest': [{ body: {} }, { body: { send: true } }],
    'POST /ack/{link}': [{ body: new URLSearchParams({ answer: 'snooze' }) }],
    'GET /api/v1/events/stream': [{ query: '?after=0' }],
  };
  // An incident that has resolved takes no acknowledgement.
  const resolves = ({ name }) => Number(/\/(resolve|unfreeze)$/.test(name));
  for (const route of routes.toSorted((a, b) => resolves(a) - resolves(b))) {
    for (const request of requests[route.name] ?? [{}]) {
      const id = ids[/\{(\w+)\}/.exec(route.name)?.[1]];
      const answer = await call(route, tokens[route.role], { id, ...request });
      expect([route.name, answer.reply.status < 400 || answer.text]).toEqual([route.name, true]);
      expectDocumented(route, answer);
    }
  }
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
    expect(`${route.name} ${answer.reply.status}`).toMatch(/ (400|404|414)$/);
    expectDocumented(route, answer);
  }
});
