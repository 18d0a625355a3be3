import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { PING_LIMITS } from '#libs/contracts';
import {
  assertConsecutiveSlots,
  clockPasses,
  eventually,
  startCluster,
  startReceiver,
  tempFolder,
} from '#libs/testing';

const execute = promisify(execFile);
const hasBorgmatic = Boolean(process.env.CI ?? which.sync('borgmatic', { nothrow: true }));
if (!hasBorgmatic) process.stderr.write('Skipping the test with borgmatic: it is not on the PATH.\n');

let cluster;
let front;
let back;
let client;
let chat;
const previewed = [];

beforeAll(async () => {
  // As a chat's previews do, it follows every link. Only those to this installation are within the test's reach.
  const preview = async ({ body }) => {
    const links = JSON.stringify(body).match(/https?:\/\/[^\s"\\]+/g) ?? [];
    for (const link of links.filter((url) => url.toLowerCase().startsWith(`${front.url}/`))) {
      await fetch(link).then(
        () => previewed.push(link),
        () => undefined,
      );
    }
    return 200;
  };
  [cluster, chat] = await Promise.all([startCluster(), startReceiver(preview)]);
  [front, back] = await Promise.all([
    cluster.serve(['gateway', 'ingest', 'relay', 'projector']),
    cluster.serve(['scheduler', 'alerter']),
  ]);
  client = front.client;
  await client.save({
    public_url: front.url,
    channels: { chat: { type: 'webhook', url: chat.url, secret: chat.secret } },
  });
});
afterAll(() => Promise.all([cluster?.stop(), chat?.stop()]));

const runbook = (runner, keys) => ({
  runner,
  external: true,
  period: '1d',
  grace: '1h',
  alerts: { page: 'chat', log: 'chat' },
  ...keys,
});
const scheduled = (schedule, grace) => ({ schedule, grace, period: undefined });
const statuses = async (runner) => (await client.history(runner)).map(({ status }) => status);
const incidentsOf = async (runner) => (await client.incidents()).filter(({ subject }) => subject === runner);
const isFailed = ({ status }) => status === 'failed';

async function watch(runner, keys) {
  await client.save(runbook(runner, keys));
  return client.runner(runner);
}

/** Gives the body and then the status. */
async function curl(...args) {
  return (await execute('curl', ['-q', '-sS', '--noproxy', '*', '-w', ' %{http_code}', ...args])).stdout;
}

function file(content) {
  const path = join(tempFolder(), 'body');
  writeFileSync(path, content);
  return path;
}

describe('while Midwatch is up', () => {
  it.concurrent('follows curl through start, log, success and failure', async () => {
    const { ping_url, ping_slug_url } = await watch('backup');
    const rid = `?rid=${randomUUID()}`;
    expect(await curl(`${ping_url}/start${rid}`)).toBe('OK 200');
    expect(await statuses('backup')).toEqual(['running']);
    await curl('-d', 'halfway', `${ping_url}/log${rid}`);
    await curl('-d', 'all done', `${ping_url}/0${rid}`);
    await curl('-d', 'disk full', `${ping_slug_url}/28`);
    expect(await curl('-I', `${ping_url}/`)).toMatch(/access-control-allow-origin: \*\r\nping-body-limit: 100000\r\n/);
    await curl(`${ping_url}/fail`);

    const runs = await client.history('backup');
    expect(runs).toMatchObject([
      { status: 'succeeded', attempts: [{ exit_code: 0 }], produced: 1 },
      { status: 'failed', attempts: [{ exit_code: 28 }], failure_class: 'unknown', error: 'disk full' },
      { status: 'succeeded' },
      { status: 'failed' },
    ]);
    expect(await client.printed(runs[0].run_id)).toBe('halfway\nall done\n');
    expect(Date.parse((await client.runner('backup')).next_slot)).toBe(Date.parse(runs[3].ended_at) + 86_400_000);
  });

  (hasBorgmatic ? it.concurrent : it.skip)('follows borgmatic through start, success and failure', async () => {
    const { ping_url } = await watch('borg');
    expect(ping_url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const home = tempFolder();
    const borgmatic = (hook, ...args) => {
      const location = { source_directories: [file('precious')], repositories: [join(home, 'repository')] };
      const config = file(JSON.stringify({ location, hooks: { before_backup: [hook], healthchecks: { ping_url } } }));
      return execute('borgmatic', ['-c', config, ...args], { cwd: home, env: { PATH: process.env.PATH, HOME: home } });
    };
    await borgmatic('true', 'init', '--encryption', 'none');

    const backup = borgmatic('for _ in $(seq 900); do [ -e go ] && break; sleep 0.1; done', 'create');
    await client.hasRuns('borg', 1, ({ status }) => status === 'running');
    writeFileSync(join(home, 'go'), '');
    await backup;
    await expect(borgmatic('echo the disk is gone; exit 3', 'create')).rejects.toThrow();

    const runs = await client.history('borg');
    expect(runs.map(({ status }) => status)).toEqual(['succeeded', 'failed']);
    expect(await client.printed(runs[1].run_id)).toContain('the disk is gone');
  });

  it.concurrent('refuses as the protocol does, and records nothing', async () => {
    const { ping_url, ping_slug_url } = await watch('strict', { post_only: true });
    const byKey = ping_slug_url.replace(/\/strict$/, '');
    await client.save({ runner: 'inside', builtin: 'noop' });
    for (const [url, answer] of [
      [ping_url, 'OK 200'],
      [`${front.url}/ping/${randomUUID()}`, 'not found 404'],
      [`${front.url}/ping/wrong-key/strict?create=1`, 'not found 404'],
      [`${byKey}/absent`, 'not found 404'],
      [`${byKey}/inside`, 'not found 404'],
      [`${byKey}/inside?create=1`, 'ambiguous slug 409'],
      [`${byKey}/Strict`, 'invalid url format 400'],
      [`${ping_url}/256`, 'invalid url format 400'],
      [`${ping_url}/finish`, 'not found 404'],
      [`${ping_url}?rid=1`, 'invalid uuid format 400'],
    ]) {
      expect([url, await curl(url)]).toEqual([url, answer]);
    }
    await client.pause('strict');
    expect(await curl('-d', '', `${ping_url}/fail`)).toBe('OK 200');
    expect(await statuses('strict')).toEqual([]);
  });

  it.concurrent('expects no ping of a job with no schedule or period, and pages for one that fails', async () => {
    const { ping_url, next_slot } = await watch('occasional', { period: undefined });
    await curl(ping_url);
    await curl(`${ping_url}/fail`);
    expect([next_slot, await statuses('occasional')]).toEqual([null, ['succeeded', 'failed']]);
    await eventually(async () => expect(await incidentsOf('occasional')).toMatchObject([{ paged: true }]));
  });

  it.concurrent('creates an external job on ?create=1', async () => {
    const url = `${(await watch('sibling')).ping_slug_url}-new?create=1`;
    expect([await curl(url), await curl(url)]).toEqual(['Created 201', 'OK 200']);
    const { definition, ping_url } = await client.runner('sibling-new');
    expect(definition).toMatchObject({ external: true, period: 86_400, grace: 3600 });
    expect(await curl(ping_url)).toBe('OK 200');
    expect(await statuses('sibling-new')).toEqual(Array(3).fill('succeeded'));
  });

  it.concurrent('gives ping URLs to no token that may only read', async () => {
    const { ping_url, ping_slug_url } = await watch('private');
    for (const role of ['read', 'trigger']) {
      const { token } = (await front.api('POST', '/api/v1/tokens', { name: role, role })).body;
      for (const path of ['status', 'runners', 'runners/private']) {
        const { status, text } = await front.api('GET', `/api/v1/${path}`, undefined, {
          authorization: `Bearer ${token}`,
        });
        expect([status, text.includes(ping_url), text.includes(ping_slug_url)]).toEqual([
          200,
          role !== 'read',
          role !== 'read',
        ]);
      }
    }
  });

  it.concurrent('stores any bytes while other runs end (S5), and cuts a long body outside a secret', async () => {
    const { ping_url } = await watch('bytes');
    await front.api('PUT', '/api/v1/secrets/PASSPHRASE', { value: 'zebra-zoo-zipper' });
    const odd = Buffer.from([0x61, 0x00, 0x62, 0xed, 0xa0, 0x80, 0x63]);
    const others = Array.from({ length: 20 }, () => fetch(ping_url));
    await Promise.all([curl('--data-binary', `@${file(odd)}`, `${ping_url}/fail`), ...others]);
    const runs = await client.history('bytes');
    expect(runs.filter(({ ended_at }) => ended_at)).toHaveLength(21);
    expect(runs.find(isFailed).error).toMatch(/^a\uFFFDb\uFFFD+c$/);

    const kept = 'x'.repeat(PING_LIMITS.bodyBytes - 24);
    const long = file(`zebra-zoo-zipper${kept}zebra-zoo-zipper${'y'.repeat(10_000_000)}`);
    expect(await curl('--data-binary', `@${long}`, ping_url)).toBe('OK 200');
    expect(await client.printed((await client.history('bytes')).at(-1).run_id)).toBe(`***${kept}\n`);
  });

  it.concurrent('limits the rate of one job, and of no other', async () => {
    const [noisy, quiet] = await Promise.all([watch('noisy'), watch('quiet')]);
    // Twice the limit, and one more, passes it wherever a minute ends.
    const answers = await curl(`${noisy.ping_url}/log?n=[0-${2 * PING_LIMITS.perMinute}]`, '--parallel');
    expect(answers).toContain('rate limited');
    expect(await curl(quiet.ping_url)).toBe('OK 200');
  });

  it.concurrent('fails at the original deadline while the scheduler and the alerter restart (W1)', async () => {
    const { ping_url } = await watch('once', scheduled('@every 4s', '2s'));
    await curl(ping_url);
    // On a slow machine a slot may have been missed before that ping.
    const pinged = (await client.history('once')).find(({ status }) => status === 'succeeded').ended_at;
    for (let restarts = 0; restarts < 2; restarts++) {
      await back.kill();
      back = await cluster.serve(['scheduler', 'alerter']);
    }
    await client.hasRuns('once', 2, (run) => isFailed(run) && run.ended_at > pinged);
    const runs = (await client.settle('once')).filter(({ slot }) => slot);
    assertConsecutiveSlots(runs, 4000);
    for (const { slot, error } of runs.filter(isFailed)) {
      expect(error).toBe(`No ping came for ${slot} by ${new Date(Date.parse(slot) + 2000).toISOString()}.`);
    }
    expect(runs.map(({ status }) => status)).not.toContain('skipped');
    const later = runs.filter(({ ended_at }) => ended_at > pinged).map(({ run_id }) => run_id);
    await eventually(async () =>
      expect((await incidentsOf('once')).filter(({ run_id }) => later.includes(run_id))).toHaveLength(1),
    );
    expect(await client.log({ type: 'downtime.noticed' })).toEqual([]);
  });

  it.concurrent('masks its own URL in a failure, so that a preview changes nothing (W3)', async () => {
    const { ping_url, ping_slug_url } = await watch('leaky', {
      alerts: { page: 'chat', log: 'chat', stopped_after: 1 },
    });
    const [uuid, key] = [ping_url.split('/').at(-1), ping_slug_url.split('/').at(-2)];
    await curl('-d', `curl ${ping_url} or ${ping_slug_url} as ${uuid.toUpperCase()}`, `${ping_url}/fail?rid=${uuid}`);
    const [{ run_id }] = await client.history('leaky');
    await eventually(() =>
      expect(chat.deliveries.some(({ body }) => JSON.stringify(body).includes('leaky'))).toBe(true),
    );
    await eventually(() => expect(previewed).toContain(`${front.url}/ping/***`));

    expect(await statuses('leaky')).toEqual(['failed']);
    expect(await incidentsOf('leaky')).toMatchObject([{ status: 'open' }]);
    const everything = JSON.stringify([
      chat.deliveries,
      await client.log(),
      await client.printed(run_id),
      front.output(),
    ]);
    expect(everything).not.toMatch(new RegExp(`${uuid}|${key}`, 'i'));
  });
});

describe('after Midwatch was down', () => {
  it('skips the slots that it could not observe, and blames only the job that died (W2)', async () => {
    const EVERY_MS = 4000;
    const names = Array.from({ length: 20 }, (_, index) => `fleet-${index}`);
    const [dead, ...alive] = names;
    await client.save(...names.map((name) => runbook(name)));
    const paths = new Map(
      (await client.status()).runners.map(({ name, ping_url }) => [name, ping_url?.replace(front.url, '')]),
    );
    let [base, pinging] = [front.url, names];
    const pingAll = () => pinging.map((name) => fetch(base + paths.get(name)).catch(() => undefined));
    // More often than the schedule asks, so that a slow machine makes no job late.
    const timer = setInterval(pingAll, 1000);
    try {
      await client.save(...names.map((name) => runbook(name, scheduled('@every 4s', '4s'))));
      await client.hasRuns(dead, 1, ({ slot }) => Date.parse(slot) % EVERY_MS === 0);
      pinging = [];
      await cluster.killServices();
      await clockPasses(Date.now() + 2 * EVERY_MS);

      // This time pings have a port of their own.
      const starting = cluster.serve(['gateway', 'relay', 'projector', 'alerter']);
      const ingest = await cluster.serve(['ingest']);
      [base, pinging] = [ingest.url, alive];
      await Promise.all(pingAll());
      client = (await starting).client;
      expect((await ingest.api('GET', '/metrics')).status).toBe(200);

      const runs = await client.hasRuns(dead, 1, isFailed);
      const downtimes = await client.log({ type: 'downtime.noticed' });
      expect(downtimes).toHaveLength(1);
      const firstObserved = (Math.floor(Date.parse(downtimes[0].data.until) / EVERY_MS) + 1) * EVERY_MS;
      expect(Date.parse(runs.find(isFailed).slot)).toBe(firstObserved);
      await eventually(async () => expect(await incidentsOf(dead)).toHaveLength(1));
      for (const name of names) {
        const history = await client.history(name);
        expect(history).toContainEqual(
          expect.objectContaining({ status: 'skipped', error: 'unobserved: Midwatch was down' }),
        );
        if (name !== dead) expect([history.filter(isFailed), await incidentsOf(name)]).toEqual([[], []]);
      }
    } finally {
      clearInterval(timer);
    }
  });
});
