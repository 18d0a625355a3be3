import assert from 'node:assert';
import { resolve } from 'node:path';
import { loadEmbedded, type LocalInstallation } from '#libs/embedded';
import { access, type Access } from './access';
import { launchCli } from './cli';
import { whenUp, type Daemon } from './daemon';
import { dataFolder } from './data-folder';

interface UpOptions {
  paths?: string[];
  env?: NodeJS.ProcessEnv;
  /** Default: a new folder. Pass an earlier one to start that installation again, or an empty one for a whole first start. */
  data?: string;
  cwd?: string;
  /** More flags for `up`. */
  args?: string[];
}

export interface TestUp extends Access, Daemon {
  url: string;
  token: string;
  data: string;
  databaseUrl: string;
  /** With the credentials of Midwatch's own user. */
  natsUrl: string;
  feed: LocalInstallation['nats'];
  /** Those that are alive now. */
  pids(): Partial<Record<'up' | 'postgres' | 'nats' | 'services' | 'executor' | 'prober', number>>;
}

/** Starts a real `midwatch up`, and waits for its ready line. */
export async function startUp({ paths = [], env, data: given, cwd, args = [] }: UpOptions = {}): Promise<TestUp> {
  const data = given ?? (await dataFolder());
  const { readStored, databaseUrl, natsUrl, feedUser, recordedPids } = await loadEmbedded();
  // A new installation would take the default port. One that ran before keeps its own.
  const port = readStored(data)?.http_port ? [] : ['--port', '0'];
  const files = paths.map((path) => resolve(cwd ?? '.', path));
  const running = await launchCli(['up', ...files, '--data', data, ...port, ...args], { env, cwd });
  const daemon = await whenUp(running, () => assert.match(running.printed.stdout, /^Midwatch is ready at \S+\n/m));

  const stored = readStored(data);
  assert(stored?.url);
  return {
    url: stored.url,
    token: stored.token,
    data,
    databaseUrl: databaseUrl(stored),
    natsUrl: natsUrl(stored),
    feed: feedUser(stored),
    pids: () => recordedPids(data),
    ...daemon,
    ...access(stored.url, stored.token, { env: { ...env, MIDWATCH_DATA: data }, cwd }),
  };
}
