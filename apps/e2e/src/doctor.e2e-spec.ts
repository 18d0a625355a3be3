// The mistakes that need no `up`. Those that do are in set-up.e2e-spec.ts.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { midwatch, startCluster, startNatsNodes, tempFolder } from '#libs/testing';

const finding = (level, check, detail, fix) => ({
  level,
  check,
  detail: expect.stringContaining(detail),
  ...(fix && { fix: expect.stringContaining(fix) }),
});

async function faults(args, env) {
  const { code, json } = await midwatch(['doctor', '--json', ...args], { env });
  expect(code).toBe(1);
  return json.filter(({ level }) => level !== 'ok');
}

describe('with no Midwatch', () => {
  const stranger = createServer((_, reply) => reply.writeHead(404).end());
  let url;
  beforeAll(async () => {
    await once(stranger.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${stranger.address().port}`;
  });
  afterAll(() => stranger.close());

  it('finds a folder where it never started, and a setting that leads to no server', async () => {
    const data = tempFolder();
    expect(await faults(['--data', data], { MIDWATCH_NATS_SERVER: join(data, 'nats-server') })).toEqual(
      expect.arrayContaining([
        finding('error', 'nats-server', 'Correct it or unset it'),
        finding('error', 'gateway', 'has not been started', `midwatch up --data ${data}`),
      ]),
    );
  });

  it('finds a data folder that cannot be made', async () => {
    const file = join(tempFolder(), 'file');
    writeFileSync(file, '');
    expect(await faults(['--data', join(file, 'data')])).toContainEqual(
      finding('error', 'data folder', `${file} is not a folder`, '--data'),
    );
  });

  it('finds that another program has the port of a stopped installation', async () => {
    const data = tempFolder();
    const credentials = { secret: 's', token: 't', postgres_password: 'p', nats_password: 'n', feed_password: 'f' };
    const stored = { ...credentials, url, http_port: stranger.address().port };
    writeFileSync(join(data, 'installation.json'), JSON.stringify(stored), { mode: 0o600 });
    expect(await faults(['--data', data])).toEqual(
      expect.arrayContaining([
        finding('warning', 'port', `${stored.http_port} is taken`, '--port'),
        finding('error', 'gateway', 'is not running', 'midwatch up'),
      ]),
    );
  });

  it('finds a wrong MIDWATCH_URL, and a missing token', async () => {
    const withUrl = (MIDWATCH_URL, MIDWATCH_TOKEN = 'token') => faults([], { MIDWATCH_URL, MIDWATCH_TOKEN });
    expect(await withUrl(url)).toEqual([finding('error', 'gateway', 'something else answers', 'MIDWATCH_URL')]);
    expect(await withUrl(new URL(url).host)).toEqual([finding('error', 'environment', 'http or https')]);
    expect(await withUrl(url, '')).toEqual([finding('error', 'environment', 'midwatch tokens create')]);
  });
});

describe('under `serve`', () => {
  let cluster;
  let gateway;
  beforeAll(async () => {
    cluster = await startCluster();
    gateway = await cluster.serve(['gateway']);
    await gateway.client.setSecret('LEDGER_KEY', 'sesame');
    await gateway.client.save({ runner: 'job', entrypoint: './elsewhere.sh', cwd: '/only/on/the/executor' });
  });
  afterAll(() => cluster?.stop());

  const faultsOf = ({ url, token }) => faults([], { MIDWATCH_URL: url, MIDWATCH_TOKEN: token });

  it('finds a wrong token, and one with too low a role', async () => {
    const { url } = gateway;
    const { token } = await gateway.client.createToken({ role: 'read' });
    expect(await faultsOf({ url, token: 'wrong' })).toEqual([finding('error', 'token', 'token', 'Set MIDWATCH_TOKEN')]);
    expect(await faultsOf({ url, token })).toEqual([finding('error', 'token', 'role', '--role admin')]);
  });

  it("finds the services that nobody runs, and does not judge an executor's files from afar", async () => {
    const found = await faultsOf(gateway);
    expect(found).toEqual(
      expect.arrayContaining([
        finding('error', 'scheduler', 'None is running', 'midwatch serve scheduler'),
        finding('error', 'pool default', 'No executor', 'midwatch serve executor'),
      ]),
    );
    expect(
      found.filter(({ check }) => ['entrypoint', 'clock', 'jetstream', 'MIDWATCH_SECRET'].includes(check)),
    ).toEqual([]);
  });

  it('finds another MIDWATCH_SECRET, a wrong clock and a broker without JetStream, each once', async () => {
    const [broker] = await startNatsNodes(1, { jetstream: undefined });
    const skewFile = join(tempFolder(), 'skew');
    writeFileSync(skewFile, '120000');
    const env = {
      MIDWATCH_SECRET: 'not the one from before',
      NODE_OPTIONS: `--require ${join(__dirname, '../../../dist/apps/e2e/src/faults/skewed-clock.js')}`,
      SKEW_FILE: skewFile,
    };
    try {
      const found = await faultsOf(await cluster.serve(['gateway'], { natsUrl: `127.0.0.1:${broker.port}`, env }));
      expect(found.filter(({ detail }) => /SECRET|clock|503|It is off/.test(detail))).toEqual([
        finding('error', 'jetstream', 'It is off', '--jetstream'),
        finding('warning', 'clock', 's ahead of PostgreSQL', 'NTP'),
        finding('error', 'MIDWATCH_SECRET', 'another MIDWATCH_SECRET', '--print-secret'),
      ]);
    } finally {
      await broker.stop();
    }
  });

  it('names the server that is away', async () => {
    await cluster.postgres.stop();
    expect(await faultsOf(gateway)).toContainEqual(finding('error', 'postgres', '', 'DATABASE_URL'));
  });
});
