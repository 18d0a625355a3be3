// The least that a proxy in Node can do, as a process of its own. Its argument is the server to forward to.
import { Agent, createServer, request as send } from 'node:http';
import type { AddressInfo } from 'node:net';

const { hostname, port } = new URL(process.argv[2] as string);
const agent = new Agent({ keepAlive: true });

const server = createServer((request, response) => {
  const { method, url: path, headers } = request;
  request.pipe(
    send({ hostname, port, method, path, headers, agent }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode as number, reply.headers));
    }),
  );
});
server.listen(0, '127.0.0.1', () => process.send?.((server.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
