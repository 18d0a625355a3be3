import assert from 'node:assert';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TEST_SECRET, TEST_TOKEN, eventually, startNats, startPostgres } from '#libs/testing';
import type { TestNats, TestPostgres } from '#libs/testing';
import { Caller } from './caller';
import { Link } from './link';
import { Member } from './member';
import { LEASE_MS, PROBERS, gatewaysOf, type Layout } from './plan';

const portOf = (url: string): number => Number(new URL(url).port);
const withPort = (url: string, port: number): string => Object.assign(new URL(url), { port }).href;
const local = (port: number | undefined): string => `http://127.0.0.1:${port}`;
const preloading = (file: string): NodeJS.ProcessEnv => ({
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(join(__dirname, file))}`,
});

/** An installation whose processes reach their servers, and are reached from outside, through links that can break. */
export class Rig {
  readonly members = new Map<string, Member>();
  readonly links = new Map<string, Link>();
  /** By network. */
  readonly proberIds: Record<string, string> = {};

  private constructor(
    readonly postgres: TestPostgres,
    readonly nats: TestNats,
    private readonly layout: Layout,
    private readonly dir: string,
  ) {}

  /** `dir` takes the processes' logs. */
  static async start(layout: Layout, dir: string, sabotage: string | undefined): Promise<Rig> {
    const env = sabotage ? { SABOTAGE: sabotage, ...preloading('saboteur.js') } : {};
    const rig = new Rig(...(await Promise.all([startPostgres(), startNats()])), layout, dir);
    await Promise.all(Object.entries(layout).map(([name, services]) => rig.serve(name, services, env)));
    await eventually(async () => assert.deepEqual(await rig.ailments(), []));
    await Promise.all(PROBERS.map((network, index) => rig.startProber(network, rig.origins.at(-index) as string)));
    return rig;
  }

  /** Each gateway's address, as the outside has it. */
  get origins(): string[] {
    return gatewaysOf(this.layout).map((name) => local(this.links.get(`outside>${name}`)?.port));
  }

  client(url = this.origins[0] as string): Caller {
    return new Caller({ url, token: TEST_TOKEN });
  }

  /** What is wrong by each service's own `/health`. */
  async ailments(): Promise<string[]> {
    const ailments = Object.keys(this.layout).map(async (name) => {
      const port = this.members.get(name)?.port;
      if (port === undefined) return [`${name} is not running`];
      const { checks } = await this.client(local(port)).health();
      return Object.entries(checks).flatMap(([check, said]) => (said === 'ok' ? [] : `${name}, ${check}: ${said}`));
    });
    return (await Promise.all(ailments)).flat();
  }

  skew(prober: string, ms: number): void {
    const file = this.skewFile(prober);
    writeFileSync(`${file}.new`, String(ms));
    renameSync(`${file}.new`, file);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.members.values()].map((member) => member.kill()));
    for (const link of this.links.values()) link.close();
    await Promise.all([this.postgres.crash(), this.nats.crash()]);
  }

  private async serve(name: string, services: string[], env: NodeJS.ProcessEnv): Promise<void> {
    const through = async (server: 'postgres' | 'nats'): Promise<string> => {
      const { url } = this[server];
      return withPort(url, await this.link(`${name}>${server}`, () => portOf(url)));
    };
    if (services.includes('gateway')) await this.link(`outside>${name}`, () => this.members.get(name)?.port);
    await this.launch(name, ['serve', ...services, '--host', '127.0.0.1', '--port', '0'], {
      DATABASE_URL: await through('postgres'),
      NATS_URL: await through('nats'),
      MIDWATCH_SECRET: TEST_SECRET,
      MIDWATCH_TOKEN: TEST_TOKEN,
      MIDWATCH_LEASE_MS: String(LEASE_MS),
      MIDWATCH_NOTICE_TIMEOUT_MS: '2000',
      MIDWATCH_OUTPUT_TIMEOUT_MS: '2000',
      ...env,
    });
  }

  private async startProber(network: string, origin: string): Promise<void> {
    const { prober_id, key } = await this.client().addProber({ network_label: network });
    this.proberIds[network] = prober_id;
    this.skew(network, 0);
    await this.launch(network, ['prober'], {
      MIDWATCH_PROBER_ID: prober_id,
      MIDWATCH_PROBER_KEY: key,
      MIDWATCH_CONTROL_ORIGIN: origin,
      MIDWATCH_ALLOW_PRIVATE: '1',
      MIDWATCH_POLL_MS: '1000',
      SKEW_FILE: this.skewFile(network),
      ...preloading('skewed-clock.js'),
    });
  }

  private skewFile(prober: string): string {
    return join(this.dir, `${prober}.skew`);
  }

  private async link(name: string, targetPort: () => number | undefined): Promise<number> {
    const link = await Link.to(targetPort);
    this.links.set(name, link);
    return link.port;
  }

  private launch(name: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
    const member = new Member(args, env, join(this.dir, `${name}.log`));
    this.members.set(name, member);
    return member.start();
  }
}
