import assert from 'node:assert';
import { loadEmbedded } from '#libs/embedded';
import { access, type Access } from './access';
import { launchCli } from './cli';
import { whenUp, type Daemon } from './daemon';

/** The defaults of every `startServe`, so that processes on one database form one installation. */
export const TEST_SECRET = '5ec2e7'.repeat(11);
export const TEST_TOKEN = `mw_${'70ce'.repeat(16)}`;

export interface ServeOptions {
  databaseUrl: string;
  natsUrl: string;
  env?: NodeJS.ProcessEnv;
  /** More arguments, such as `--pool`. */
  args?: string[];
  /** Taken if it is free. Default: any free one. */
  port?: number;
  /** The status of `/health` to wait for. Default: 200. */
  health?: 200 | 503;
}

export interface TestServe extends Access, Daemon {
  url: string;
  token: string;
}

/** Starts a real `midwatch serve`, and waits until it is healthy. */
export async function startServe(services: string[], options: ServeOptions): Promise<TestServe> {
  const { onFreePort } = await loadEmbedded();
  const { databaseUrl, natsUrl, args = [] } = options;
  const token = options.env?.MIDWATCH_TOKEN ?? TEST_TOKEN;
  const env = {
    DATABASE_URL: databaseUrl,
    NATS_URL: natsUrl,
    MIDWATCH_SECRET: TEST_SECRET,
    MIDWATCH_TOKEN: token,
    ...options.env,
  };

  return onFreePort('127.0.0.1', [options.port], async (port) => {
    const url = `http://127.0.0.1:${port}`;
    const running = await launchCli(['serve', ...services, '--host', '127.0.0.1', '--port', `${port}`, ...args], {
      env,
    });
    const client = access(url, token, { env: { MIDWATCH_URL: url, MIDWATCH_TOKEN: token } });
    const daemon = await whenUp(running, async () => {
      // Another test's process may have taken the port first, and would answer in its place.
      assert(running.printed.all.includes(`started at ${url}`), 'It is not listening.');
      const health = await client.api('GET', '/health');
      assert.equal(health.status, options.health ?? 200, health.text);
    });
    return { url, token, ...daemon, ...client };
  });
}
