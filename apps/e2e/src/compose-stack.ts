// Stands in for Docker. Each container becomes a plain process, and only its addresses and mounted paths are rewritten.
import { execFile, spawn } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loadEmbedded, type Child } from '#libs/embedded';
import { freePorts, launchCli, midwatch, sql, startPostgres, tempFolder, type CliResult } from '#libs/testing';
import type { TestPostgres } from '#libs/testing';
import { CHECKOUT, type ComposeProject, type ComposeService } from './compose-project';

const PORTS = ['4222', '6222', '7433', '8222'];
const CONFIGS = '/etc/midwatch';

interface Container {
  name: string;
  service: ComposeService;
  /** The loopback port that stands for each of its own. */
  ports: Record<string, number>;
  /** The folder or file that stands for each mounted path. */
  mounts: Record<string, string>;
  child?: Child;
  output: () => string;
}

export class ComposeStack {
  readonly containers: Container[] = [];
  private postgres: TestPostgres | undefined;

  /** `programs` has the program that stands for each image other than Midwatch's and PostgreSQL's. */
  constructor(
    private readonly project: ComposeProject,
    private readonly services: Record<string, ComposeService>,
    private readonly programs: Record<string, string>,
  ) {}

  /** Starts PostgreSQL, and gives every other container its ports and folders. */
  async create(): Promise<void> {
    await this.startPostgres();
    for (const [name, service] of Object.entries(this.services).filter(([name]) => name !== 'postgres')) {
      for (let replica = 0; replica < (service.deploy?.replicas ?? 1); replica++) {
        const container: Container = { name, service, ports: {}, mounts: {}, output: () => '' };
        for (const { type, source, target } of service.volumes ?? [])
          container.mounts[target] = type === 'bind' && target !== CONFIGS ? source : tempFolder();
        this.containers.push(container);
      }
    }
    const free = await freePorts(this.containers.length * PORTS.length);
    for (const { ports } of this.containers) for (const port of PORTS) ports[port] = free.pop() as number;
  }

  replicasOf(name: string): Container[] {
    return this.containers.filter((container) => container.name === name);
  }

  async start(container: Container): Promise<void> {
    const { Child, tethered } = await loadEmbedded();
    const { image, command } = container.service;
    const args = (command ?? []).map((word) => this.localize(container, word));
    const env = this.environmentOf(container);
    const kind = image.split(':')[0] as string;
    if (kind === 'midwatch') {
      const { child, printed } = await launchCli(args, { env });
      Object.assign(container, { child, output: () => printed.all });
      return;
    }
    this.writeConfigs(container);
    // With no workers, nginx leaves nothing behind when it is killed.
    const extra = kind === 'nginx' ? ['-p', tempFolder(), '-g', 'master_process off;'] : [];
    const [program, ...rest] = tethered([this.programs[kind] as string, ...args, ...extra]);
    const spawned = spawn(program, rest, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    let output = '';
    spawned.stderr.setEncoding('utf8').on('data', (text: string) => (output += text));
    Object.assign(container, { child: new Child(spawned), output: () => output });
  }

  async kill(container: Container): Promise<void> {
    await container.child?.stop('SIGKILL', 0);
    container.child = undefined;
  }

  /** As `docker compose run cli`. */
  cli(...args: string[]): Promise<CliResult> {
    const [container] = this.replicasOf('cli') as [Container];
    const local = args.map((word) => this.localize(container, word));
    return midwatch(local, { env: this.environmentOf(container) });
  }

  /** Runs the container's own health check. */
  async checkHealth(container: Container): Promise<void> {
    const [, program = '', ...args] = container.service.healthcheck?.test ?? [];
    const local = args.map((word) => this.localize(container, word));
    await promisify(execFile)(program, local, { env: { PATH: process.env.PATH } }).catch((cause: unknown) => {
      throw new Error(`${container.name} is not healthy:\n${container.output().slice(-2000)}`, { cause });
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.containers.map((container) => this.kill(container)));
    await this.postgres?.stop();
  }

  environmentOf(container: Container): Record<string, string> {
    const dockerfile = readFileSync(join(CHECKOUT, 'deploy/Dockerfile'), 'utf8');
    const [, host, port] = /^ENV MIDWATCH_HOST=(\S+) MIDWATCH_PORT=(\d+)$/m.exec(dockerfile) ?? [];
    const [MIDWATCH_HOST = '', MIDWATCH_PORT = ''] = this.localize(container, `${host}:${port}`).split(':');
    const own = Object.entries(container.service.environment ?? {});
    return {
      MIDWATCH_HOST,
      MIDWATCH_PORT,
      ...Object.fromEntries(own.map(([name, value]) => [name, this.localize(container, value)])),
    };
  }

  /** What the image's entrypoint does: a user and a database of one name, and the command's settings. */
  private async startPostgres(): Promise<void> {
    const { command, environment: { POSTGRES_USER, POSTGRES_PASSWORD } = {} } = this.services.postgres!;
    const postgres = (this.postgres = await startPostgres());
    const user = `compose_${POSTGRES_USER}`;
    await sql(postgres.url, `create user ${user} superuser password '${POSTGRES_PASSWORD}'`);
    await sql(postgres.url, `create database ${user} owner ${user}`);
    for (const setting of (command ?? []).filter((word) => word !== '-c'))
      await sql(postgres.url, `alter system set ${setting}`);
    await postgres.stop();
    await postgres.start();
  }

  private writeConfigs(container: Container): void {
    const source = join(this.project.dir, 'deploy/compose');
    for (const file of readdirSync(source).filter((name) => name.endsWith('.conf'))) {
      const text = this.withoutDns(readFileSync(join(source, file), 'utf8'));
      writeFileSync(join(container.mounts[CONFIGS] as string, file), this.localize(container, text));
    }
  }

  /** Docker's DNS gives nginx every replica of a name. Here a group of that name does. */
  private withoutDns(config: string): string {
    const groups: string[] = [];
    const grouped = config.replace(/(set \$\w+ )(\w+):(\d+);/g, (_, set: string, name: string, port: string) => {
      const servers = this.replicasOf(name).map(({ ports }) => `server 127.0.0.1:${ports[port]} max_fails=0;`);
      groups.push(`upstream ${name} { ${servers.join(' ')} }`);
      return `${set}${name};`;
    });
    return grouped.replace(/resolver .*;/, groups.join('\n'));
  }

  private localize(container: Container, text: string): string {
    const sharing = container.service.network_mode?.replace('service:', '');
    const self = (sharing && this.replicasOf(sharing)[0]) || container;
    return (
      text
        // The test's PostgreSQL has a `midwatch` of its own.
        .replace(
          /^postgres:\/\/(\w+):(\w+)@postgres:5432\/(\w+)$/,
          (_, user: string, password: string, name: string) => {
            return `postgres://compose_${user}:${password}@${new URL(this.postgres?.url ?? '').host}/compose_${name}`;
          },
        )
        .replace(new RegExp(`([\\w.-]+):(${PORTS.join('|')})\\b`, 'g'), (_, host: string, port: string) => {
          const owner = ['0.0.0.0', '127.0.0.1'].includes(host) ? self : this.replicasOf(host)[0];
          if (!owner) throw new Error(`${container.name} names ${host}, which is no service.`);
          return `127.0.0.1:${owner.ports[port]}`;
        })
        .replace(/(?<=^|")\/[\w./-]+/g, (path) => {
          const target = Object.keys(container.mounts).find((mount) => `${path}/`.startsWith(`${mount}/`));
          return target ? container.mounts[target] + path.slice(target.length) : path;
        })
    );
  }
}
