import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadEmbedded, type Child } from '#libs/embedded';
import { eventually } from './eventually';
import { tempFolder } from './temp-folder';

interface NatsNode {
  name: string;
  port: number;
  start(): Promise<void>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** The nats-server that `up` would use. */
export async function natsServerProgram(): Promise<string> {
  const { ClaimedFolder, prepareNats } = await loadEmbedded();
  const folder = await ClaimedFolder.claim(tempFolder());
  await prepareNats(folder, { env: process.env, say: (line) => process.stderr.write(`${line}\n`) });
  return folder.stored.nats_program as string;
}

/** A throw-away authority, and a certificate from it for these subject alternative names. */
export function makeCertificates(names: string): { ca: string; cert: string; key: string } {
  const dir = tempFolder();
  execFileSync(join(__dirname, '../../../deploy/make-certificates'), [dir, names], { stdio: 'pipe' });
  return { ca: join(dir, 'ca.pem'), cert: join(dir, 'nats.pem'), key: join(dir, 'nats.key') };
}

/** Loopback ports that are free now, and all different. */
export async function freePorts(count: number): Promise<number[]> {
  const { onFreePort } = await loadEmbedded();
  const ports = new Set<number>();
  while (ports.size < count) ports.add(await onFreePort('127.0.0.1', [], (port) => Promise.resolve(port)));
  return [...ports];
}

/** Starts servers with JetStream and these further settings. Several form a cluster. */
export async function startNatsNodes(count: number, settings: object = {}): Promise<NatsNode[]> {
  const { Child, tethered } = await loadEmbedded();
  const server = await natsServerProgram();
  const ports = await freePorts(2 * count);
  const routePorts = ports.splice(count);
  const routes = routePorts.map((port) => `nats://127.0.0.1:${port}`);
  const nodes = ports.map((port, index): NatsNode => {
    const [dir, name] = [tempFolder(), `node-${index}`];
    const cluster = count > 1 ? { name: 'test', host: '127.0.0.1', port: routePorts[index], routes } : undefined;
    const config = { server_name: name, host: '127.0.0.1', port, jetstream: { store_dir: dir }, cluster, ...settings };
    writeFileSync(join(dir, 'nats.conf'), JSON.stringify(config, null, 2));
    let child: Child | undefined;
    return {
      name,
      port,
      async start() {
        const [program, ...args] = tethered([server, '--config', join(dir, 'nats.conf')]);
        const spawned = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
        child = new Child(spawned);
        let log = '';
        spawned.stderr.setEncoding('utf8').on('data', (text: string) => (log += text));
        await eventually(() => {
          if (!log.includes('Server is ready')) throw new Error(`${name} is not ready:\n${log}`);
        });
      },
      stop: async (signal = 'SIGKILL') => child?.stop(signal, 30_000),
    };
  });
  await Promise.all(nodes.map((node) => node.start()));
  return nodes;
}
