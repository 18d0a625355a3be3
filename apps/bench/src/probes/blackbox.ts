import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { loadEmbedded } from '#libs/embedded';
import { eventually, tempFolder } from '#libs/testing';
import { concurrently, perSecond } from '../timing';
import { stop, withTarget } from './processes';

const PACKAGE = 'prometheus-blackbox-exporter';
const FOLDER = join(dirname(require.resolve('#package')), 'apps/bench/peers/node_modules/.blackbox');
const CONFIG = 'modules: { page: { prober: http, timeout: 10s, http: { preferred_ip_protocol: ip4 } } }';
const SCRAPES_AT_ONCE = 32;

/** The system's copy, or else Debian's package, unpacked beside the other peers so that no service starts. */
async function program(): Promise<string> {
  const [system, unpacked] = [join('/usr/bin', PACKAGE), join(FOLDER, 'usr/bin', PACKAGE)];
  const found = [system, unpacked].find(existsSync);
  if (found) return found;
  rmSync(FOLDER, { recursive: true, force: true });
  const { fetchWithApt } = await loadEmbedded();
  await fetchWithApt(() => Promise.resolve([PACKAGE])).fetch(FOLDER, { env: process.env, say: console.error });
  return unpacked;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Scrapes as Prometheus would, on kept connections, but asks for no compression. */
export async function blackboxChecksPerSecond(count: number): Promise<number> {
  const config = join(tempFolder(), 'blackbox.yml');
  writeFileSync(config, CONFIG);
  const port = await freePort();
  const flags = [`--config.file=${config}`, `--web.listen-address=127.0.0.1:${port}`, '--log.level=error'];
  const exporter = spawn(await program(), [...flags, '--history.limit=0'], { env: {}, stdio: ['ignore', 2, 2] });
  const agent = new Agent({ keepAlive: true });
  try {
    return await withTarget(async (url) => {
      const path = `/probe?module=page&target=${encodeURIComponent(url)}`;
      const scrape = async (): Promise<void> => {
        const metrics = await new Promise<string>((resolve, reject) => {
          get({ host: '127.0.0.1', port, path, agent }, (response) => {
            let text = '';
            response.on('data', (chunk: Buffer) => (text += chunk.toString('latin1'))).on('end', () => resolve(text));
          }).on('error', reject);
        });
        assert(metrics.includes('\nprobe_success 1\n'));
      };
      await eventually(scrape);
      return perSecond(count, (checks) => concurrently(checks, SCRAPES_AT_ONCE, scrape));
    });
  } finally {
    agent.destroy();
    await stop(exporter);
  }
}
