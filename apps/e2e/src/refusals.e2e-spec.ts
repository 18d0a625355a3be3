import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { LIMITS } from '#libs/contracts';
import { startCluster, tempFolder } from '#libs/testing';

const TRIGGER = '/api/v1/runners/trigger';
const job = { runner_id: 'job' };
const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
let cluster;
let gateway;

beforeAll(async () => {
  cluster = await startCluster({ NODE_OPTIONS: '--max-old-space-size=384' });
  gateway = await cluster.serve(['gateway', 'relay', 'projector']);
  await gateway.client.save({ runner: 'job', builtin: 'noop', overlap: 'allow' });
});
afterAll(() => cluster?.stop());

const problem = (status, detail) => ({
  type: 'about:blank',
  title: expect.any(String),
  status,
  detail: expect.stringContaining(detail),
});

describe('a bad request gets problem details, and appends nothing', () => {
  afterEach(async () => expect(await gateway.client.log()).toMatchObject([{ type: 'runner.saved' }]));

  it.each([
    ['broken JSON', 'POST', TRIGGER, '{"runner_id": ', 400, 'not valid JSON: it ends too soon'],
    ['a word that is not JSON', 'POST', TRIGGER, '{\n"runner_id": job}', 400, 'line 2, column 14'],
    ['no body', 'POST', TRIGGER, undefined, 400, 'runner_id'],
    ['a body that is no object', 'POST', TRIGGER, '7', 400, 'must be object'],
    ['an unknown key', 'POST', TRIGGER, { ...job, inptu: 1 }, 400, 'unknown key "inptu"'],
    ['a wrong type', 'POST', TRIGGER, [job, { runner_id: 7 }], 400, 'body.1.runner_id must be string'],
    [
      'too large an input',
      'POST',
      TRIGGER,
      { ...job, input: 'x'.repeat(LIMITS.inputBytes) },
      413,
      `${LIMITS.inputBytes}`,
    ],
    ['too deep an input', 'POST', TRIGGER, `{"runner_id": "job", "input": ${nested(64)}}`, 400, '64 levels'],
    ['a million levels', 'POST', TRIGGER, nested(1_000_000), 400, '64 levels'],
    ['a million triggers', 'POST', TRIGGER, `[${'{},'.repeat(1_000_000)}{}]`, 400, '1000 items'],
    ['an empty batch', 'POST', TRIGGER, [], 400, '1 items'],
    ['1,001 triggers', 'POST', TRIGGER, Array(1001).fill(job), 400, '1000 items'],
    ['an unknown runner', 'POST', TRIGGER, { runner_id: 'nobody' }, 404, '"nobody"'],
    ['an unknown runner in a batch', 'POST', TRIGGER, [job, { runner_id: 'nobody' }, job], 404, '"nobody"'],
    ['a runner with a NUL', 'POST', TRIGGER, [job, { runner_id: 'a\0\ud800' }], 404, 'no runner'],
    ['a bad cursor', 'GET', '/api/v1/runs?cursor=abc', undefined, 400, 'next_cursor'],
    ['a bad cursor of events', 'GET', '/api/v1/events?cursor=-1', undefined, 400, 'next_cursor'],
    ['a bad cursor of output', 'GET', '/api/v1/runners/runs/x/output?cursor=1', undefined, 400, 'query.cursor'],
    ['too long a page', 'GET', '/api/v1/runs?limit=1001', undefined, 400, '1000'],
    ['an unknown parameter', 'GET', '/api/v1/runs?runer=job', undefined, 400, '"runer"'],
    ['a filter that is no name', 'GET', '/api/v1/runs?runner=a%0Ab', undefined, 404, 'no runner'],
    ['an unknown route', 'GET', '/api/v1/nothing', undefined, 404, '/api/v1/nothing'],
    ['a wrong method', 'DELETE', '/api/v1/status', undefined, 404, '/api/v1/status'],
    ['an unknown role', 'POST', '/api/v1/tokens', { role: 'root' }, 400, 'one of read'],
    ['an unknown read model', 'POST', '/api/v1/replay', { names: ['nothing'] }, 400, 'Choose from'],
    ['a canary that is no URL', 'POST', '/api/v1/external-check', { url: 'nothing' }, 400, 'url'],
  ])('%s', async (_, method, path, body, status, detail) => {
    const reply = await gateway.api(method, path, body);
    expect(reply.body).toEqual(problem(status, detail));
    expect([reply.status, reply.headers.get('content-type').split(';')[0]]).toEqual([
      status,
      'application/problem+json',
    ]);
  });

  it('broken JSON from a stranger, who is told only about the token', async () => {
    const reply = await gateway.api('POST', TRIGGER, '{', { authorization: 'Bearer unknown' });
    expect(reply.body).toEqual(problem(401, 'token'));
  });

  it('a body that is not UTF-8', async () => {
    const body = Buffer.from(JSON.stringify({ ...job, input: 'café' }), 'latin1');
    const headers = { authorization: `Bearer ${gateway.token}` };
    const reply = await fetch(gateway.url + TRIGGER, { method: 'POST', headers, body });
    expect(await reply.json()).toEqual(problem(400, 'UTF-8'));
  });

  it('a Last-Event-ID that is no position', async () => {
    const reply = await gateway.api('GET', '/api/v1/events/stream', undefined, { 'last-event-id': 'x' });
    expect(reply.body).toEqual(problem(400, 'Last-Event-ID'));
  });

  it('too large a body, before any of it is sent', async () => {
    const headers = { authorization: `Bearer ${gateway.token}`, 'content-length': LIMITS.requestBytes + 1 };
    const sending = request(gateway.url + TRIGGER, { method: 'POST', headers });
    sending.flushHeaders();
    const [reply] = await once(sending, 'response');
    expect(await json(reply)).toEqual(problem(413, `${LIMITS.requestBytes} bytes`));
    sending.destroy();
  });

  it.each([
    ['what is not HTTP', 'hello\r\n\r\n', 400, 'HTTP'],
    ['too long a header', `GET /health HTTP/1.1\r\ncookie: ${'x'.repeat(17_000)}\r\n\r\n`, 431, 'bytes'],
  ])('%s', async (_, bytes, status, detail) => {
    const socket = connect(Number(new URL(gateway.url).port), '127.0.0.1');
    socket.write(bytes);
    const [head, body] = (await text(socket)).split('\r\n\r\n');
    expect(head).toMatch(new RegExp(`^HTTP/1.1 ${status} .*application/problem\\+json`, 's'));
    expect(JSON.parse(body)).toEqual(problem(status, detail));
  });
});

describe('a bad runbook', () => {
  it('gets file, line, field and the fix, and nothing beside it is applied', async () => {
    const dir = tempFolder();
    writeFileSync(join(dir, 'a.yaml'), 'runner: good\nbuiltin: noop\n---\nowner_email: ops@example.org\n');
    writeFileSync(join(dir, 'b.yaml'), 'runner: bad\nbuiltin: noop\nschedlue: "@daily"\n');
    const { code, stderr } = await gateway.cli('apply', dir);
    expect(code).toBe(65);
    expect(stderr).toMatch(/b\.yaml:3.*schedlue.*schedule/s);
    expect(await gateway.client.log()).toHaveLength(1);
  });

  it('is refused by the API too, which stores none of the secrets beside it', async () => {
    const documents = [
      { file: '/srv/a.yaml', body: { runner: 'good', entrypoint: 'true', env: { API_TOKEN: 'a-literal-token' } } },
      { file: '/srv/b.yaml', body: { runner: 'bad', builtin: 'noop', overlap: 'skipp' } },
    ];
    const { body } = await gateway.api('POST', '/api/v1/apply', { documents });
    expect(body).toMatchObject({
      ...problem(422, 'nothing was saved'),
      errors: [{ file: '/srv/b.yaml', field: 'overlap', fix: expect.stringContaining('skip') }],
    });
    expect([(await gateway.client.log()).length, await gateway.client.secrets()]).toEqual([1, []]);
  });
});

it('takes a request at its limits, and a body that is not labelled as JSON', async () => {
  const deepest = await gateway.api('POST', TRIGGER, `{"runner_id": "JOB", "input": ${nested(63)}}`, {
    'content-type': 'application/x-www-form-urlencoded',
  });
  expect(deepest.status).toBe(202);
  await gateway.client.start('job', 'x'.repeat(LIMITS.inputBytes - 2));
  await gateway.client.trigger(Array(1000).fill(job));
  expect(new Set((await gateway.client.runs()).map(({ run_id }) => run_id)).size).toBe(1002);
});
