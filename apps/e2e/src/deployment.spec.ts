import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import which from 'which';
import { parseAllDocuments } from 'yaml';
import { SERVICES } from '#libs/contracts';
import { localProberKey } from '#libs/monitors';
import { CLUSTER_FILES, ComposeProject } from './compose-project';

const having = (program) => (process.env.CI || which.sync(program, { nothrow: true }) ? describe : describe.skip);
let project;
const read = (file) => readFileSync(join(project.dir, file), 'utf8');

beforeEach(() => void (project = new ComposeProject()));

having('openssl')('make-env', () => {
  it('writes new secrets that only their owner can read, and never replaces them', () => {
    project.run('deploy/make-env');
    project.run('deploy/make-env', ['other']);
    const first = read('.env');
    expect(new Set([first, read('other')].flatMap((text) => Object.values(parse(text)))).size).toBe(10);
    expect(statSync(join(project.dir, '.env')).mode & 0o777).toBe(0o600);
    expect(() => project.run('deploy/make-env')).toThrow('.env exists');
    expect(read('.env')).toBe(first);
  });

  it("keeps a backup's secret, and derives the local prober's key from it", () => {
    const MIDWATCH_SECRET = 'from-a-backup-of-mine';
    expect(() => project.run('deploy/make-env', [], { MIDWATCH_SECRET: 'sixteen $or more' })).toThrow('only letters');
    project.run('deploy/make-env', [], { MIDWATCH_SECRET });
    const MIDWATCH_LOCAL_PROBER_KEY = localProberKey(MIDWATCH_SECRET);
    expect(parse(read('.env'))).toMatchObject({ MIDWATCH_SECRET, MIDWATCH_LOCAL_PROBER_KEY });
  });
});

having('docker-compose')('docker-compose config', () => {
  beforeEach(() => void project.run('deploy/make-env'));

  it.each([[['docker-compose.yml']], [CLUSTER_FILES]])('accepts %j', (files) => {
    const { cli, ...services } = project.services(files);
    for (const name of SERVICES) expect(services[name]).toMatchObject({ image: cli.image, command: ['serve', name] });
    const those = (test) => Object.keys(services).filter((name) => test(services[name]));
    expect(those(({ healthcheck }) => !healthcheck?.test)).toEqual([]);
    expect(those(({ ports }) => ports)).toEqual(['proxy']);
    expect(services.proxy.ports).toMatchObject([{ host_ip: '127.0.0.1' }]);
    expect(those(({ environment }) => environment?.MIDWATCH_TOKEN)).toEqual(['gateway']);
    expect(those(({ environment }) => environment?.MIDWATCH_SECRET).sort()).toEqual(SERVICES.toSorted());
    const [{ source }] = services.postgres.volumes;
    for (const { environment, volumes } of [services.digest, services.gateway]) {
      const target = environment.MIDWATCH_DISK_PATH;
      expect(volumes).toContainEqual(expect.objectContaining({ source, target, read_only: true }));
    }
  });

  it('has no default for any password or key', () => {
    const whole = read('.env');
    for (const [name, value] of Object.entries(parse(whole))) {
      writeFileSync(join(project.dir, '.env'), whole.replace(`${name}=${value}`, `${name}=`));
      expect(() => project.services()).toThrow(new RegExp(`${name}.*run deploy/make-env`));
    }
  });
});

having('systemd-analyze')('systemd-analyze verify', () => {
  const units = () => readdirSync(join(project.dir, 'deploy/systemd')).map((name) => `deploy/systemd/${name}`);
  function verify() {
    const { status, stdout, stderr } = spawnSync('systemd-analyze', ['verify', ...units()], { cwd: project.dir });
    // It also remarks on the machine's own units, and exits 0 after a key that it does not know.
    return { status, remarks: `${stdout}${stderr}`.split('\n').filter((line) => line.includes('midwatch-')) };
  }

  it('accepts the units, which run each service once', () => {
    expect(verify()).toEqual({ status: 0, remarks: [] });
    const served = units().flatMap((unit) => /midwatch serve ([a-z ]+)/.exec(read(unit))?.[1].trim().split(' ') ?? []);
    expect(served.sort()).toEqual(SERVICES.toSorted());

    const [unit] = units();
    writeFileSync(join(project.dir, unit), read(unit).replace('RestartSec', 'RestartSecs'));
    expect(verify().remarks).toEqual([expect.stringContaining('RestartSecs')]);
  });
});

having('kubectl')('kubectl kustomize', () => {
  it('renders each service and a prober, none as root, with a route to the gateway and to ingest', () => {
    const rendered = project.run('kubectl', ['kustomize', 'deploy/kubernetes']);
    const objects = parseAllDocuments(rendered).map((document) => document.toJS());
    const all = (wanted) =>
      Object.fromEntries(
        objects.filter(({ kind }) => kind === wanted).map(({ metadata, spec }) => [metadata.name, spec]),
      );
    const deployments = all('Deployment');
    expect(Object.keys(deployments).sort()).toEqual([...SERVICES, 'prober'].sort());
    for (const [name, { template }] of Object.entries(deployments)) {
      const [args, secret] = name === 'prober' ? [['prober'], 'midwatch-prober'] : [['serve', name], 'midwatch'];
      expect(template.spec).toMatchObject({
        securityContext: { runAsNonRoot: true },
        containers: [
          { args, image: expect.stringContaining('/midwatch:'), envFrom: [{ secretRef: { name: secret } }] },
        ],
      });
    }
    const routes = all('Ingress').midwatch.rules[0].http.paths;
    expect(routes.map(({ path, backend }) => [path, all('Service')[backend.service.name].selector])).toEqual([
      ['/ping/', deployments.ingest.template.metadata.labels],
      ['/api/v1/prober/', deployments.ingest.template.metadata.labels],
      ['/', deployments.gateway.template.metadata.labels],
    ]);
  });
});
