import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadEmbedded, type Child, type Context, type LocalInstallation, type Server } from '#libs/embedded';
import { dataFolder } from './data-folder';
import { eventually } from './eventually';
import { sql } from './stores';
import { tempFolder } from './temp-folder';

const GRACE_MS = 30_000;
const context: Context = { env: process.env, say: (line) => process.stderr.write(`${line}\n`) };

interface Controls {
  /** Stops it cleanly. Its files stay, so it can be started again. */
  stop(): Promise<void>;
  /** Stops it abruptly. */
  crash(): Promise<void>;
  /** Starts it again on the same port, unless it is running. */
  start(): Promise<void>;
}

export interface TestPostgres extends Controls {
  url: string;
  /** Gives the URL of a new database: an empty one, or a copy of the one at `copyOf`, which nobody may be using. */
  createDatabase(copyOf?: string): Promise<string>;
}

export interface TestNats extends Controls {
  /** With the credentials of Midwatch's own user. */
  url: string;
  feed: LocalInstallation['nats'];
  /** The streams are in `jetstream/$G/streams` under it. */
  storeDir: string;
  /** Kills it, deletes its store and starts it again. */
  wipe(): Promise<void>;
}

export async function startPostgres(): Promise<TestPostgres> {
  const { ClaimedFolder, preparePostgres, databaseUrl } = await loadEmbedded();
  const folder = await ClaimedFolder.claim(await dataFolder());
  // SIGQUIT ends the backends too, with no checkpoint, so the next start has to recover.
  const { port, controls } = await run(await preparePostgres(folder, context), 'SIGQUIT');
  const url = databaseUrl({ ...folder.stored, postgres_port: port });
  let databases = 0;

  const createDatabase = async (copyOf?: string): Promise<string> => {
    const name = `test_${++databases}`;
    const template = copyOf === undefined ? 'template1' : new URL(copyOf).pathname.slice(1);
    await sql(url, `create database ${name} template ${template}`);
    return Object.assign(new URL(url), { pathname: name }).href;
  };
  return { url, createDatabase, ...controls };
}

export async function startNats(): Promise<TestNats> {
  const { ClaimedFolder, prepareNats, natsUrl, feedUser } = await loadEmbedded();
  const folder = await ClaimedFolder.claim(tempFolder());
  const { port, controls } = await run(await prepareNats(folder, context), 'SIGKILL');
  const stored = { ...folder.stored, nats_port: port };
  const storeDir = join(folder.dir, 'nats');

  const wipe = async (): Promise<void> => {
    await controls.crash();
    rmSync(storeDir, { recursive: true, force: true });
    await controls.start();
  };
  return { url: natsUrl(stored), feed: feedUser(stored), storeDir, wipe, ...controls };
}

async function run(server: Server, crashSignal: NodeJS.Signals): Promise<{ port: number; controls: Controls }> {
  const { onFreePort } = await loadEmbedded();
  let child: Child | undefined;
  const launch = async (port: number): Promise<number> => {
    const launched = server.launch(port);
    await launched.ready;
    child = launched.child;
    return port;
  };
  const end = async (signal: NodeJS.Signals): Promise<void> => {
    await child?.stop(signal, GRACE_MS);
    child = undefined;
  };

  const port = await onFreePort('127.0.0.1', [], launch);
  const controls: Controls = {
    stop: () => end(server.stopSignal),
    crash: () => end(crashSignal),
    start: async () => void (child ?? (await eventually(() => launch(port), { timeoutMs: 10_000 }))),
  };
  return { port, controls };
}
