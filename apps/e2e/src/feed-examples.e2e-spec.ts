import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  connectNats,
  eventually,
  HAS_BROWSER,
  launchBrowser,
  PHONE,
  report,
  startCluster,
  tempFolder,
} from '#libs/testing';

const EXAMPLES = join(__dirname, '../../../examples');
const started = [];
let cluster, gateway, client, reader;

beforeAll(async () => {
  cluster = await startCluster();
  gateway = await cluster.serve(['gateway', 'relay', 'projector', 'executor']);
  ({ client } = gateway);
  await client.save({ runner: 'job', builtin: 'noop' });
  reader = { MIDWATCH_URL: gateway.url, MIDWATCH_TOKEN: (await client.createToken({ role: 'read' })).token };
});
afterEach(() => started.splice(0).forEach((child) => child.kill('SIGKILL')));
afterAll(() => cluster?.stop());

function example(program, args, env) {
  const stdio = ['ignore', 'pipe', 'ignore'];
  started.push(spawn(process.execPath, [join(EXAMPLES, program), ...args], { env: { ...process.env, ...env }, stdio }));
  return started.at(-1);
}

const completions = () => client.log({ type: 'runner.completed' });

describe('the service', () => {
  function start(name, args = [], env = {}, file = join(tempFolder(), 'completions.jsonl')) {
    const { url, password } = cluster.nats.feed;
    const settings = { NATS_URL: url, NATS_PASSWORD: password, CONSUMER: name, MIDWATCH_URL: '', ...env };
    const lines = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse) : []);
    const has = (events) =>
      eventually(() => expect(lines().map(({ run_id }) => run_id)).toEqual(events.map(({ data }) => data.run_id)));
    return { file, has, child: example('feed-service/service.mjs', [file, ...args], settings) };
  }

  it('sees each completion once, through its own death and a wiped broker', async () => {
    const first = start('billing');
    await client.finish('job');
    await first.has(await completions());
    first.child.kill('SIGKILL');
    await once(first.child, 'exit');

    for (let count = 0; count < 3; count++) await client.finish('job');
    const second = start('billing', [], {}, first.file);
    await second.has(await completions());

    await cluster.nats.wipe();
    await client.finish('job');
    await second.has(await completions());
    expect(await completions()).toHaveLength(5);
  });

  it('starts after a position, or at a time', async () => {
    const all = await completions();
    await Promise.all([
      start('billing', ['--after', String(all[1].position)]).has(all.slice(2)),
      start('by-time', ['--since', all[3].time]).has(all.slice(3)),
    ]);
  });

  it('takes a position that a restored database uses again', async () => {
    const all = await completions();
    const file = join(tempFolder(), 'completions.jsonl');
    const forgotten = { position: 1_000_000, time: all[2].time, run_id: 'run_forgotten' };
    appendFileSync(file, `${JSON.stringify(forgotten)}\n`);
    await start('restored', [], {}, file).has([{ data: forgotten }, ...all.slice(3)]);
  });

  it('reads from the API what has left the stream', async () => {
    const connection = await connectNats(cluster.nats.url);
    await (await connection.jetstreamManager()).streams.purge('MIDWATCH_EVENTS', { keep: 1 });
    await connection.close();
    const service = start('late', [], reader);
    await service.has(await completions());
    await client.finish('job');
    await service.has(await completions());
  });
});

(HAS_BROWSER ? it : it.skip)(
  'the page shows each event once and as text, through a restart of the gateway, and says why it is refused',
  async () => {
    const front = await cluster.serve(['gateway']);
    const server = example('feed-page/server.mjs', [], { ...reader, MIDWATCH_URL: front.url, PORT: '0' });
    const address = String(await once(server.stdout, 'data')).trim();
    await client.save({ runner: 'marked', entrypoint: report({ summary: '<b>42</b> rows' }) });
    const browser = await launchBrowser();
    try {
      const page = await browser.newPage();
      const says = (text) => eventually(async () => expect(await page.getByRole('status').textContent()).toBe(text));
      const column = (number) => page.locator(`td:nth-child(${number})`).allTextContents();
      await page.goto(`${address}?type=runner.completed&subject=marked`);
      await says('Live');
      await client.finish('marked');
      await eventually(async () => expect(await column(5)).toEqual(['<b>42</b> rows']));

      await front.kill();
      await says('Reconnecting');
      await client.finish('marked');
      await cluster.serve(['gateway'], { port: Number(new URL(front.url).port) });
      const positions = (await client.events({ type: 'runner.completed' }, 2)).map(({ position }) => String(position));
      await eventually(async () => expect(await column(1)).toEqual(positions));
      await says('Live');

      await page.setViewportSize(PHONE);
      expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBe(0);
      await page.goto(`${address}?after=soon`);
      await says('Refused: query.after must be integer.');
    } finally {
      await browser.close();
    }
  },
);
