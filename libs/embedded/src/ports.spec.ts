import { once } from 'node:events';
import { createServer } from 'node:net';
import { onFreePort } from './ports';

const HOST = '127.0.0.1';
const anyPort = (preferred = []) => onFreePort(HOST, preferred, async (port) => port);

it('keeps a preferred port until it is taken', async () => {
  const port = await anyPort();
  expect(await anyPort([undefined, port])).toBe(port);
  const other = createServer().listen(port, HOST);
  await once(other, 'listening');
  expect(await anyPort([port])).not.toBe(port);
  other.close();
});

it('moves on when the port is taken during the start', async () => {
  const other = createServer();
  const port = await onFreePort(HOST, [], async (port) => {
    if (other.listening) return port;
    await once(other.listen(port, HOST), 'listening');
    throw new Error('address in use');
  });
  expect(port).not.toBe(other.address().port);
  other.close();
});

it('passes any other failure on', async () => {
  await expect(onFreePort(HOST, [], () => Promise.reject(new Error('no disk')))).rejects.toThrow('no disk');
});
