// The least that a proxy in Node can do, as a process of its own. Its first argument is the server to forward to.
// Given a database too, it commits one row before each call: the least that any durable reservation can cost.
import { Agent, createServer, request as send, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

const [target = '', databaseUrl] = process.argv.slice(2);
const { hostname, port } = new URL(target);
const agent = new Agent({ keepAlive: true });

const forward: RequestListener = (request, response) => {
  const { method, url: path, headers } = request;
  request.pipe(
    send({ hostname, port, method, path, headers, agent }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode as number, reply.headers));
    }),
  );
};

async function committingFirst(url: string): Promise<RequestListener> {
  const database = new (await import('pg')).Client(url);
  await database.connect();
  await database.query('create table calls (number integer)');
  const insert = { name: 'call', text: 'insert into calls values (1)' };
  return (request, response) => void database.query(insert).then(() => forward(request, response));
}

async function main(): Promise<void> {
  const server = createServer(databaseUrl === undefined ? forward : await committingFirst(databaseUrl));
  server.listen(0, '127.0.0.1', () => process.send?.((server.address() as AddressInfo).port));
  process.on('disconnect', () => process.exit());
}

void main();
