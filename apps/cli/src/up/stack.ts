import { fork } from 'node:child_process';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { LOCAL_PROBER, SERVICES } from '#libs/contracts';
import {
  DEFAULT_PORT,
  type ClaimedFolder,
  type Embedded,
  type Launch,
  type NatsServer,
  type Server,
} from '#libs/embedded';
import { localProberKey } from '#libs/monitors';
import { note } from '../output/streams';
import { watchBroker } from './broker-watch';
import { Supervisor } from './supervisor';
import { prepareUpgrade } from './upgrade';

const MAIN = join(__dirname, '..', 'main.js');
const LOOPBACK = '127.0.0.1';
const DEFAULT_DRAIN_MS = 5000;
/** Above the 10 s that a command gets between SIGTERM and SIGKILL. */
const GRACE_MS = 15_000;
/** A target's credentials live only on the prober. */
const PROBERS_OWN = /^MIDWATCH_(CREDENTIAL_|WATCH_(WEBHOOK|SLACK)_URL$)/;
const STORE_CHECK_MS = 1000;
const QUIET_DRAIN_MS = 1000;

/** The processes of a local installation. */
export class Stack {
  private readonly supervisor: Supervisor;
  private readonly servers: Server[] = [];
  private readonly drainMs = process.env.MIDWATCH_DRAIN_TIMEOUT_MS || String(DEFAULT_DRAIN_MS);
  private storeCheck?: NodeJS.Timeout;
  private onDraining?: (drainMs: number) => void;
  private poolFlags: string[] = [];

  constructor(
    private readonly embedded: Embedded,
    private readonly folder: ClaimedFolder,
    private readonly stopping: AbortSignal,
  ) {
    this.supervisor = new Supervisor(stopping, { say: note, launched: (name, pid) => folder.record(name, pid) });
  }

  /** Gives the gateway's URL. Without a `port`, it prefers the one from before; with 0, it takes any. */
  async start(host = LOOPBACK, port?: number, otherPools: string[] = []): Promise<string> {
    this.poolFlags = [...new Set(['default', ...otherPools])].flatMap((pool) => ['--pool', pool]);
    // This also refuses a wrong host before anything is fetched or started.
    if (!(await this.embedded.isFree(host, port ?? 0))) throw portTaken(host, port ?? 0);
    const context = { env: process.env, say: note, signal: this.stopping };
    await all([
      this.embedded.preparePostgres(this.folder, context).then((server) => this.startServer(server)),
      this.embedded.prepareNats(this.folder, context).then((server) => this.startNats(server)),
    ]);
    await prepareUpgrade(this.folder, this.embedded.databaseUrl(this.folder.stored), this.stopping);
    const [url] = await Promise.all([
      this.startServices(host, port),
      this.supervisor.start('executor', () =>
        this.serve('executor', ['executor', '--host', LOOPBACK, '--port', '0', ...this.poolFlags]),
      ),
    ]);
    await this.supervisor.start('prober', () => this.probe(url));
    void watchBroker(url, this.stopping, () => {
      note('The broker has stopped answering, as it does after its disk was full.');
      void this.supervisor.end('nats', 'SIGKILL', 0);
    });
    return url;
  }

  /** Call it once `stopping` has aborted. The executor goes first, since ending its runs takes all the rest. */
  async stop(): Promise<void> {
    clearInterval(this.storeCheck);
    await this.drain();
    await this.supervisor.end('prober', 'SIGTERM', GRACE_MS);
    await this.supervisor.end('services', 'SIGTERM', GRACE_MS);
    await Promise.all(this.servers.map(({ name, stopSignal }) => this.supervisor.end(name, stopSignal, 2 * GRACE_MS)));
  }

  /** Cuts the executor's wait for its runs short. */
  hurry(): void {
    void this.supervisor.end('executor', 'SIGTERM', GRACE_MS);
  }

  /** An executor with runs under way says how long it gives them. One that overstays its word is killed. */
  private async drain(): Promise<void> {
    const kill = (): void => void this.supervisor.end('executor', 'SIGKILL', 0);
    let deadline = setTimeout(kill, GRACE_MS);
    let notice: NodeJS.Timeout | undefined;
    this.onDraining = (drainMs) => {
      const waiting = `Waiting up to ${Math.ceil(drainMs / 1000)} s for runs under way. Press Ctrl-C again to stop them now.`;
      notice = setTimeout(() => note(waiting), QUIET_DRAIN_MS);
      clearTimeout(deadline);
      deadline = setTimeout(kill, drainMs + GRACE_MS);
    };
    await this.supervisor.end('executor', 'SIGTERM', Infinity);
    clearTimeout(notice);
    clearTimeout(deadline);
  }

  private async startServer(server: Server): Promise<void> {
    const key = `${server.name}_port` as const;
    this.servers.push(server);
    await this.embedded.onFreePort(LOOPBACK, [this.folder.stored[key]], async (port) => {
      await this.supervisor.start(server.name, () => server.launch(port));
      this.folder.remember({ [key]: port });
    });
  }

  private async startNats(server: NatsServer): Promise<void> {
    await this.startServer(server);
    this.storeCheck = setInterval(() => {
      if (!server.lostItsStore()) return;
      note("The broker's store was deleted. It will be refilled from the log.");
      void this.supervisor.end(server.name, 'SIGKILL', 0);
    }, STORE_CHECK_MS).unref();
  }

  private async startServices(host: string, chosen: number | undefined): Promise<string> {
    const names = SERVICES.filter((service) => service !== 'executor');
    const before = this.folder.stored.http_port;
    const startOn = async (port: number): Promise<number> => {
      await this.supervisor.start('services', () =>
        this.serve('services', [...names, '--host', host, '--port', `${port}`, ...this.poolFlags]),
      );
      return port;
    };
    const preferred = chosen === undefined ? [before, DEFAULT_PORT] : [];
    const port = chosen ? await startOn(chosen) : await this.embedded.onFreePort(host, preferred, startOn);
    if (chosen === undefined && before && port !== before)
      note(`Port ${before} is taken, so Midwatch has moved to ${port}.`);
    const url = urlOf(host, port);
    this.folder.remember({ http_port: port, url });
    return url;
  }

  private serve(name: string, args: string[]): Launch {
    const { stored } = this.folder;
    const inherited = Object.entries(process.env).filter(([variable]) => !PROBERS_OWN.test(variable));
    return this.fork(name, ['serve', ...args], {
      ...Object.fromEntries(inherited),
      DATABASE_URL: this.embedded.databaseUrl(stored),
      NATS_URL: this.embedded.natsUrl(stored),
      MIDWATCH_DISK_PATH: join(this.folder.dir, 'postgres'),
      MIDWATCH_SECRET: stored.secret,
      MIDWATCH_TOKEN: stored.token,
      MIDWATCH_DRAIN_TIMEOUT_MS: this.drainMs,
    });
  }

  private probe(url: string): Launch {
    return this.fork('prober', ['prober'], {
      MIDWATCH_ALLOW_PRIVATE: '1',
      MIDWATCH_LOG_LEVEL: 'warn',
      ...process.env,
      MIDWATCH_PROBER_ID: LOCAL_PROBER,
      MIDWATCH_PROBER_KEY: localProberKey(this.folder.stored.secret),
      MIDWATCH_NETWORK_LABEL: undefined,
      MIDWATCH_CONTROL_ORIGIN: url,
    });
  }

  private fork(name: string, args: string[], env: NodeJS.ProcessEnv): Launch {
    // Detached, so that the terminal's Ctrl-C reaches only `up`. It exits when the IPC channel closes.
    const forked = fork(MAIN, args, { env, detached: true, stdio: ['ignore', 2, 2, 'ipc'] });
    const child = new this.embedded.Child(forked);
    const ready = new Promise<void>((resolve, reject) => {
      forked.on('message', ({ ready, drainMs }: { ready?: boolean; drainMs?: number }) => {
        if (ready) resolve();
        if (drainMs !== undefined) this.onDraining?.(drainMs);
      });
      void child.ended.then((how) => reject(new Error(`The ${name} did not start (${how}). The lines above say why.`)));
    });
    return { child, ready };
  }
}

/** Like `Promise.all`, but lets every task end first, so that none is left writing to the folder. */
async function all(tasks: Promise<void>[]): Promise<void> {
  await Promise.allSettled(tasks);
  await Promise.all(tasks);
}

function portTaken(host: string, port: number): Error {
  return new Error(`Port ${port} on ${host} is in use, or needs privileges. Pass another --port, or leave it out.`);
}

function urlOf(host: string, port: number): string {
  if (host === '0.0.0.0') return urlOf(LOOPBACK, port);
  if (host === '::') return urlOf('::1', port);
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
