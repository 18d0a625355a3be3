import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadEmbedded } from '#libs/embedded';
import { eventually, midwatch, startUp, tempFolder } from '#libs/testing';

const started = [];

/** Starts an installation with one runner, `job`, whose folder is given as `dir`. */
async function up({ entrypoint = `echo '{"summary": "all done"}' >> "$MIDWATCH_REPORT"`, ...options } = {}) {
  const dir = tempFolder();
  writeFileSync(join(dir, 'job.yaml'), JSON.stringify({ runner: 'job', entrypoint }));
  const installation = await startUp({ paths: [dir], ...options });
  started.push(installation);
  return { ...installation, dir };
}

async function expectToWork({ api, output }) {
  await eventually(async () => expect((await api('GET', '/health')).status).toBe(200));
  const { body } = await eventually(async () => {
    const reply = await api('POST', '/api/v1/runners/trigger', { runner_id: 'job' });
    expect(reply.status).toBe(202);
    return reply;
  });
  await eventually(() => expect(output()).toContain(`job succeeded  ${body.run_id}  all done\n`));
}

async function stillRunning(pids) {
  return Object.values(pids).filter((await loadEmbedded()).isRunning);
}

afterAll(() => Promise.all(started.map((installation) => installation.stop())));

describe('a running installation', () => {
  let first;
  beforeAll(async () => (first = await up({ data: tempFolder() })));

  it('refuses a second up, and carries on', async () => {
    const second = await midwatch(['up', '--data', first.data, '--port', '0']);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining(`already running on ${first.data}`) });
    await expectToWork(first);
  });

  it('keeps its port from another installation', async () => {
    const other = await midwatch(['up', '--data', tempFolder(), '--port', new URL(first.url).port]);
    expect(other).toMatchObject({ code: 1, stderr: expect.stringContaining('is in use') });
  });

  it('runs beside another', async () => {
    const other = await up();
    await Promise.all([expectToWork(first), expectToWork(other)]);
    expect(
      (await other.api('GET', '/api/v1/status', undefined, { authorization: `Bearer ${first.token}` })).status,
    ).toBe(401);
    await other.stop();
  });

  it.each(['executor', 'prober', 'services', 'nats', 'postgres'])('restarts %s after kill -9', async (name) => {
    const killed = first.pids()[name];
    process.kill(killed, 'SIGKILL');
    await eventually(() => expect(first.pids()[name] ?? killed).not.toBe(killed));
    await expectToWork(first);
  });

  it('restarts the broker when its store is deleted', async () => {
    const { nats } = first.pids();
    rmSync(join(first.data, 'nats'), { recursive: true, maxRetries: 10 });
    await eventually(() => expect(first.pids().nats ?? nats).not.toBe(nats));
    await expectToWork(first);
  });

  it('starts cleanly, at the same URL, after kill -9 of up itself', async () => {
    const pids = first.pids();
    await first.kill();
    const again = await up({ data: first.data });
    expect([again.url, again.token]).toEqual([first.url, first.token]);
    expect(await stillRunning(pids)).toEqual([]);
    await expectToWork(again);
  });
});

it('waits for a run at Ctrl-C, hurries at the second, and leaves no process', async () => {
  const installation = await up({
    entrypoint: 'touch started; sleep 200',
    env: { MIDWATCH_DRAIN_TIMEOUT_MS: '200000' },
  });
  const pids = installation.pids();
  expect(Object.keys(pids).sort()).toEqual(['executor', 'nats', 'postgres', 'prober', 'services', 'up']);
  await installation.cli('run', 'job');
  await eventually(() => expect(existsSync(join(installation.dir, 'started'))).toBe(true));

  process.kill(installation.pid, 'SIGINT');
  await eventually(() => expect(installation.output()).toContain('Waiting up to 200 s for runs under way'));
  expect(await installation.stop('SIGINT')).toBe(0);
  expect(await stillRunning(pids)).toEqual([]);
});
