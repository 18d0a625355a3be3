import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '#libs/contracts';

const TYPE = 'Ops/Task';
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const REQUESTS_A_SECOND = 3;

interface Task {
  id: string;
  name: string;
  secret: string;
  description: string;
}

interface Command {
  command: string;
  args: { type?: string; entity: Record<string, string>; query: Record<string, unknown>; params: { $id: string } };
}

interface Fibery {
  /** An entry for `outputs:`. */
  target: Record<string, string>;
  tasks: Task[];
  /** How many of the next creations are carried out and then get no answer. */
  unanswered: number;
  stop(): Promise<void>;
}

/** A workspace on loopback with one database, which refuses what Fibery's API is documented to. */
export async function startFibery(): Promise<Fibery> {
  const token = randomUUID();
  let recent: number[] = [];

  function carryOut({ command, args }: Command): unknown {
    if (command === 'fibery.entity/create') {
      const { 'fibery/id': id = randomUUID(), 'Ops/Name': name = '', ...others } = args.entity;
      assert(args.type === TYPE, `There is no database ${args.type}`);
      assert.deepEqual(others, {}, 'No other field can be set at creation');
      assert(UUID.test(id) && !fibery.tasks.some((task) => task.id === id), 'The id is not a new UUID');
      fibery.tasks.push({ id, name, secret: randomUUID(), description: '' });
      return { 'fibery/id': id };
    }
    assert.equal(command, 'fibery.entity/query');
    assert.deepEqual(args.query, {
      'q/from': TYPE,
      'q/select': { secret: ['Ops/Description', 'Collaboration~Documents/secret'] },
      'q/where': ['=', ['fibery/id'], '$id'],
      'q/limit': 1,
    });
    return fibery.tasks.filter(({ id }) => id === args.params.$id).map(({ secret }) => ({ secret }));
  }

  function reply(command: Command): unknown {
    try {
      return { success: true, result: carryOut(command) };
    } catch (error) {
      return { success: false, result: { message: messageOf(error) } };
    }
  }

  async function answer(request: IncomingMessage): Promise<[status: number, body?: unknown]> {
    const body: unknown = JSON.parse(await text(request));
    if (request.headers.authorization !== `Token ${token}`) return [401];
    recent = recent.filter((time) => performance.now() - time < 1000);
    if (recent.push(performance.now()) > REQUESTS_A_SECOND) return [429];
    if (request.url === '/api/commands') return [200, (body as Command[]).map(reply)];
    const { command, args } = body as { command: string; args: { secret: string; content: string }[] };
    if (request.url !== '/api/documents/commands' || command !== 'create-or-update-documents') return [404];
    for (const { secret, content } of args)
      (fibery.tasks.find((task) => task.secret === secret) as Task).description = content;
    return [200, true];
  }

  const server = createServer((request, response) => {
    const before = fibery.tasks.length;
    answer(request).then(
      ([status, body]) => {
        if (fibery.tasks.length > before && fibery.unanswered > 0) fibery.unanswered -= 1;
        else response.writeHead(status).end(JSON.stringify(body));
      },
      () => response.writeHead(400).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const fibery: Fibery = {
    target: { target: 'fibery_task', url, token, type: TYPE },
    tasks: [],
    unanswered: 0,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return fibery;
}
