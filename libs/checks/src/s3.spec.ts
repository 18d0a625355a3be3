import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { definitionOf, eventually, tempFolder } from '#libs/testing';
import { readFlag, surroundingsOf } from '.';

const rclone = which.sync('rclone', { nothrow: true });
const skipped = !rclone && !process.env.CI;
if (skipped) process.stderr.write('Skipping the test of an S3 flag: rclone is not on the PATH.\n');

(skipped ? describe.skip : describe)('a flag on a real S3 server', () => {
  const dir = tempFolder();
  let server;
  let env;

  beforeAll(async () => {
    process.env.AWS_EC2_METADATA_DISABLED = 'true';
    mkdirSync(join(dir, 'ops-flags/agents'), { recursive: true });
    writeFileSync(join(dir, 'ops-flags/agents/off & away'), 'x');
    const args = ['serve', 's3', dir, '--addr', '127.0.0.1:0', '--auth-key', 'tester,right-secret', '--config', ''];
    server = spawn(rclone ?? 'rclone', args, { stdio: ['ignore', 'ignore', 'pipe'] });
    let printed = '';
    server.stderr.on('data', (chunk) => (printed += chunk));
    const endpoint = await eventually(() => {
      expect(printed).toMatch(/http:\/\/127\.0\.0\.1:\d+\D/);
      return /http:\/\/127\.0\.0\.1:\d+/.exec(printed)[0];
    });
    env = { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: 'tester', AWS_SECRET_ACCESS_KEY: 'right-secret' };
  });
  afterAll(() => server?.kill('SIGKILL') && once(server, 'exit'));

  async function flag(kill_switch, more = {}) {
    const definition = definitionOf('job', { kill_switch, env: { ...env, ...more } });
    return readFlag(definition, await surroundingsOf(definition, new Map()));
  }
  const unreadable = (cause) => ({ state: 'unreadable', cause: expect.stringContaining(cause) });

  it('is tripped when its key exists, and clear when it does not', async () => {
    expect(await flag('s3://ops-flags/agents/off & away')).toEqual({ state: 'tripped' });
    expect(await flag('s3://ops-flags/agents/other')).toEqual({ state: 'clear' });
  });

  it('is unreadable in a mistyped bucket, and with a wrong key', async () => {
    expect(await flag('s3://ops-flag/agents/other')).toEqual(unreadable('the bucket ops-flag does not exist'));
    expect(await flag('s3://ops-flags/agents/other', { AWS_SECRET_ACCESS_KEY: 'wrong' })).toEqual(unreadable('403'));
  });
});
