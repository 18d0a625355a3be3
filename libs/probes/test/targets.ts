import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo, Server, Socket } from 'node:net';
import { join } from 'node:path';
import { tempFolder } from '#libs/testing';

interface Target {
  port: number;
  /** As for plain HTTP. */
  origin: string;
  /** Those that are open now. */
  sockets: Set<Socket>;
  stop(): void;
}

export async function listen(server: Server, port = 0): Promise<Target> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket.on('error', () => undefined).on('close', () => sockets.delete(socket)));
  });
  await once(server.listen(port, '127.0.0.1').unref(), 'listening');
  const bound = (server.address() as AddressInfo).port;
  const stop = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: bound, origin: `http://127.0.0.1:${bound}`, sockets, stop };
}

/** A self-signed certificate for `localhost`. */
export function certificate(days: number): { key: string; cert: string } {
  const cwd = tempFolder();
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days ${days} -subj /CN=days-${days}`;
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost'], { cwd, stdio: 'pipe' });
  return { key: readFileSync(join(cwd, 'key'), 'utf8'), cert: readFileSync(join(cwd, 'cert'), 'utf8') };
}
