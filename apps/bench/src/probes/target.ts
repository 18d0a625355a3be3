// The page that both contenders check, as a process of its own. It does as little as it can, to leave them the CPU.
import { createServer, type AddressInfo } from 'node:net';

const RESPONSE = Buffer.from('HTTP/1.1 200 OK\r\ncontent-length: 2\r\nconnection: close\r\n\r\nok');

const server = createServer((socket) => socket.on('error', () => undefined).once('data', () => socket.end(RESPONSE)));
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  process.send?.((server.address() as AddressInfo).port),
);
process.on('disconnect', () => process.exit());
