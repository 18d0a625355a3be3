import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { ApiError, Client, Unreachable } from './index';

let server;

/** A loopback server that gives each request to the next answer, and all later ones to the last. */
async function serve(...answers) {
  const requests = [];
  server = createServer(async (request, reply) => {
    const { method, url, headers } = request;
    const answer = answers[Math.min(requests.length, answers.length - 1)];
    requests.push({ method, url, headers, body: await text(request) });
    answer(reply, new URL(url, 'http://127.0.0.1').searchParams);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, requests, client: new Client({ url, token: 'secret' }) };
}

function stop() {
  server.close();
  server.closeAllConnections();
}

afterEach(stop);

const json =
  (body, status = 200) =>
  (reply) =>
    reply.writeHead(status).end(JSON.stringify(body));
const problem = (status, detail) => json({ type: 'about:blank', title: 'Refused', status, detail }, status);
const stream = (reply, headers = {}) => reply.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
const block = (position, data = {}) => `id: ${position}\ndata: ${JSON.stringify({ position, data })}\n\n`;

async function take(iterable, count = Infinity) {
  const items = [];
  for await (const item of iterable) if (items.push(item) === count) break;
  return items;
}

describe('a request', () => {
  it('that publishes from a job names its run', async () => {
    const { client, requests } = await serve(json({}, 202));
    const env = jest.replaceProperty(process, 'env', { MIDWATCH_RUN_ID: 'run_1' });
    await client.publish({ type: 'a.b', data: { n: 1 } }).finally(() => env.restore());
    expect(JSON.parse(requests[0].body).data).toEqual({ run_id: 'run_1', n: 1 });
  });

  it('goes under the path of a reverse proxy, with its token, key and body', async () => {
    const { url, requests } = await serve(json({ run_id: 'run_1' }, 202));
    const client = new Client({ url: `${url}/ops/midwatch/`, token: 'secret' });

    expect(await client.trigger({ runner_id: 'sync', input: 'é' }, 'key-1')).toEqual({ run_id: 'run_1' });
    expect(requests).toMatchObject([
      {
        method: 'POST',
        url: '/ops/midwatch/api/v1/runners/trigger',
        headers: { authorization: 'Bearer secret', 'idempotency-key': 'key-1', 'content-type': 'application/json' },
        body: '{"runner_id":"sync","input":"é"}',
      },
    ]);
  });

  it('keeps an id within its own part of the path', async () => {
    const { client, requests } = await serve(json({}));
    await client.cancel('a/b?c');
    expect(requests[0].url).toBe('/api/v1/runners/runs/a%2Fb%3Fc/cancel');
  });

  it('throws the problem of a refusal', async () => {
    const { client } = await serve(problem(409, 'It has ended.'));
    const error = await client.cancel('run_1').catch((error) => error);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({ message: 'It has ended.', problem: { status: 409 } });
  });

  it.each([
    ['a server behind the gateway is away', problem(503, 'PostgreSQL is away.'), 'PostgreSQL is away.'],
    ['a proxy has no gateway', (reply) => reply.writeHead(502).end('<html>'), '502 Bad Gateway'],
    ['another site answers', (reply) => reply.end('<html>'), 'something else answers'],
    ['another site has no such page', (reply) => reply.writeHead(404).end('<html>'), 'something else answers'],
    ['it is redirected', (reply) => reply.writeHead(308, { location: '/moved' }).end(), 'redirects to /moved'],
    ['the reply is cut', (reply) => reply.write('{"url', () => reply.destroy()), 'broke off'],
  ])('is unreachable when %s', async (_, answer, reason) => {
    const { client } = await serve(answer);
    const error = await client.status().catch((error) => error);
    expect(error).toBeInstanceOf(Unreachable);
    expect(error.reason).toContain(reason);
  });

  it('reads a failing /health', async () => {
    const health = { status: 'failing', services: ['gateway'], checks: { postgres: 'away' } };
    const { client } = await serve(json(health, 503));
    expect(await client.health()).toEqual(health);
  });
});

describe('a list', () => {
  const pagesOf2500 = (reply, query) => {
    const start = Number(query.get('cursor') ?? 2500);
    const end = Math.max(start - Number(query.get('limit')), 0);
    const items = Array.from({ length: start - end }, (_, index) => ({ position: start - index }));
    json({ items, next_cursor: end > 0 ? String(end) : null })(reply);
  };

  it.each([
    [{}, 3, 3, 1],
    [{}, 1500, 1500, 2],
    [{}, undefined, 2500, 3],
    [{ after: 1400 }, undefined, 1100, 2],
  ])('of %j up to %s has %i items from %i pages', async (query, limit, length, pages) => {
    const { client, requests } = await serve(pagesOf2500);
    const events = await client.events(query, limit);
    expect(events.map((event) => event.position)).toEqual(Array.from({ length }, (_, index) => 2500 - index));
    expect(requests).toHaveLength(pages);
  });
});

describe('the feed', () => {
  it('resumes from its starting position, a keep-alive or its last whole event', async () => {
    const { client, requests } = await serve(
      (reply) => stream(reply, { 'midwatch-position': '4' }).end(),
      (reply) => stream(reply).end(`${block(5)}: keep-alive\nid: 9\n\n`),
      problem(503, 'PostgreSQL is away.'),
      (reply) => stream(reply).write(`${block(10)}id: 11\ndata: {"posi`, () => reply.destroy()),
      (reply) => stream(reply).write(block(11)),
    );

    const events = await take(client.follow({ type: 'runner.*' }), 3);
    expect(events.map((event) => event.position)).toEqual([5, 10, 11]);
    expect(requests.map((request) => request.headers['last-event-id'])).toEqual([undefined, '4', '9', '9', '10']);
    expect(new Set(requests.map((request) => request.url))).toEqual(new Set(['/api/v1/events/stream?type=runner.*']));
  });

  it('reads events that arrive a byte at a time', async () => {
    const data = { summary: 'é\u2028🙂\n' };
    const { client } = await serve((reply) => {
      stream(reply);
      const bytes = Buffer.from(block(1, data) + block(2));
      const send = (at) =>
        at < bytes.length && reply.write(bytes.subarray(at, at + 1), () => setImmediate(send, at + 1));
      send(0);
    });
    expect(await take(client.follow(), 2)).toMatchObject([{ position: 1, data }, { position: 2 }]);
  });

  it('ends when its signal aborts', async () => {
    const { client } = await serve((reply) => stream(reply).write(block(1)));
    const controller = new AbortController();
    const feed = client.follow({}, controller.signal)[Symbol.asyncIterator]();
    await feed.next();
    const pending = feed.next();
    controller.abort();
    expect(await pending).toMatchObject({ done: true });
  });

  it('gives up when its token is revoked', async () => {
    const { client } = await serve((reply) => stream(reply).end(block(1)), problem(401, 'Unknown token.'));
    await expect(take(client.follow())).rejects.toBeInstanceOf(ApiError);
  });

  it('fails if it never connects', async () => {
    const { client } = await serve((reply) => reply.destroy());
    await expect(take(client.follow())).rejects.toBeInstanceOf(Unreachable);
  });
});

describe('a replay', () => {
  const progress = 'data: {"kind":"progress","position":1,"head":2}\n\n';

  it('is interrupted by leaving its loop', async () => {
    let closed;
    const { client } = await serve((reply) => {
      closed = once(reply, 'close');
      stream(reply).write(progress);
    });
    expect(await take(client.replay(), 1)).toEqual([{ kind: 'progress', position: 1, head: 2 }]);
    await closed;
  });

  it('is no success when it ends with no result', async () => {
    const { client } = await serve((reply) => stream(reply).end(progress));
    await expect(take(client.replay())).rejects.toThrow('the replay broke off');
  });
});
