import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

const TRIES = 100;

/**
 * Calls `start` with the first free port among those preferred, or else any free one. If it fails because another
 * program took the port meanwhile, it is called again with the next.
 */
export async function onFreePort<T>(
  host: string,
  preferred: (number | undefined)[],
  start: (port: number) => Promise<T>,
): Promise<T> {
  // Below the range of outgoing connections, one of which could take the port while its server restarts.
  const others = Array.from({ length: TRIES }, () => randomInt(20_000, 32_000));
  for (const port of [...preferred, ...others]) {
    if (!port || !(await isFree(host, port))) continue;
    try {
      return await start(port);
    } catch (error) {
      if (await isFree(host, port)) throw error;
    }
  }
  throw new Error(`Found no free port on ${host} in ${TRIES} tries.`);
}

export function isFree(host: string, port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', ({ code, message }: NodeJS.ErrnoException) => {
      if (code === 'EADDRINUSE' || code === 'EACCES') resolve(false);
      else reject(new Error(`Cannot listen on ${host}: ${message}. Use one of this machine's addresses.`));
    });
    server.listen({ host, port }, () => server.close(() => resolve(true)));
  });
}
