import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually, report, startReceiver, startUp } from '#libs/testing';

const CHECKOUT = join(__dirname, '../../..');
let up;
let target;

beforeAll(async () => {
  [up, target] = await Promise.all([startUp({ env: { MIDWATCH_POLL_MS: '200' } }), startReceiver()]);
  await up.client.save({ external_check_url: target.url });
});
afterAll(() => Promise.all([up?.stop(), target?.stop()]));

it("runs the manual's two programs against the package's exports", async () => {
  const { dir } = up.client;
  const manual = readFileSync(join(CHECKOUT, 'docs/client.md'), 'utf8');
  const [caller, job] = [...manual.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(CHECKOUT, join(dir, 'node_modules/midwatch'));
  writeFileSync(join(dir, 'caller.mjs'), caller);
  writeFileSync(join(dir, 'job.mjs'), job);
  await up.client.save({ runner: 'greeter', entrypoint: `"${process.execPath}" job.mjs` });

  const env = { MIDWATCH_URL: up.url, MIDWATCH_TOKEN: (await up.client.createToken({ role: 'trigger' })).token };
  const node = async (file) => (await promisify(execFile)(process.execPath, [file], { cwd: dir, env })).stdout;
  const printed = 'succeeded greeted night shift\nrunner.completed greeter\n';
  expect([await node('caller.mjs'), await node('caller.mjs'), await node('job.mjs')]).toEqual([printed, printed, '']);
  expect(await up.client.history('greeter')).toMatchObject([{ produced: 1 }]);
});

it('publishes an event that starts a runner', async () => {
  await up.client.save({ runner: 'listener', builtin: 'noop', on: [{ event: 'invoice.paid' }] });
  await up.client.publish({ type: 'invoice.paid', data: { invoice: 17 } });
  expect(await up.client.hasRuns('listener', 1)).toMatchObject([{ trigger: 'event' }]);
});

it('lists, shows, approves and rejects outputs from the command line', async () => {
  const output = (title) => ({ output: { target: 'insight', title, body: 'line 1\n\u001b[2Jline 2' } });
  await up.client.save({ runner: 'writer', entrypoint: report(output('a'), output('b')), outputs: ['insight'] });
  await up.client.finish('writer');
  const [b, a] = (await up.cli('outputs', 'list', '--status', 'held', '--json')).json;
  expect((await up.cli('outputs', 'show', a.output_id)).stdout).toMatch(
    /^a\ninsight, held, from run_\w+ of writer\n\nline 1\nline 2\n$/,
  );
  expect((await up.cli('outputs', 'approve', a.output_id)).stdout).toBe('The insight "a" is applied.\n');
  expect((await up.cli('outputs', 'reject', b.output_id, '--json')).json.status).toBe('rejected');
});

it('checks, silences and pauses a monitor by its name, and adds and revokes a prober', async () => {
  const url = target.url;
  const http = { url, method: 'POST' };
  await up.client.save({ monitor: 'site', interval: '1h', http: { ...http, expect: { status: 418 } } });
  await eventually(async () =>
    expect(await up.cli('check', 'site')).toMatchObject({ code: 1, stdout: expect.stringMatching(/^FAILED .*418/) }),
  );
  expect((await up.cli('silence', 'site', '--for', '1h')).stdout).toMatch(/^The pages of site are held until/);
  expect((await up.cli('pause', 'site', '--json')).json.paused).toBe(true);
  expect((await up.cli('status')).stdout).toContain('site\tpaused');
  expect(await up.cli('resume', 'nothing')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no runner or monitor'),
  });

  const [, id] = /^MIDWATCH_PROBER_ID=(.+)$/m.exec((await up.cli('probers', 'add', '--network', 'far away')).stdout);
  await up.cli('probers', 'revoke', id);
  expect((await up.cli('probers')).stdout).toContain(`${id}\tfar away\trevoked`);
});
