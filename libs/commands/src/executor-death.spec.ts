import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '#libs/contracts';
import { attemptOf, isAlive, Sandbox, until, waitFor } from '../test/harness';
import { Commands } from './commands';

/** An executor with one attempt. It prints the output, then the status. On SIGUSR2 it takes a short lease and freezes. */
const EXECUTOR = `
  const [folder, attempt] = JSON.parse(process.argv[1]);
  const commands = new (require('#libs/commands').Commands)({ folder });
  const onOutput = ({ text }) => process.stdout.write(text);
  const job = commands.start({ ...attempt, secrets: new Map(), onOutput, onProgress() {} });
  process.on('SIGINT', () => console.log('interrupted'));
  process.on('SIGUSR2', () => (job.extendLease(1500), setImmediate(() => process.kill(process.pid, 'SIGSTOP'))));
  job.done.then(({ result }) => (console.log('status', result.status), commands.close()));
`;

let box;
let executors;
beforeEach(() => {
  box = new Sandbox();
  executors = [];
});
afterEach(() => {
  for (const executor of executors) executor.kill('SIGKILL');
  return box.close();
});

async function startExecutor(then = 'wait') {
  const entrypoint = `set -m; sleep 600 & echo $! $PPID; ${then}`;
  const argument = JSON.stringify([box.temp, attemptOf({ entrypoint, cwd: box.root })]);
  const executor = spawn(process.execPath, ['-e', EXECUTOR, argument], { cwd: __dirname, detached: true });
  executors.push(executor);
  let text = '';
  executor.stdout.on('data', (bytes) => (text += bytes));
  const [, sleeper, helper] = (await until(() => /^(\d+) (\d+)\n/.exec(text))).map(Number);
  const status = async () => (await until(() => /status (\w+)\n$/.exec(text.slice(-50))))[1];
  return { executor, sleeper, helper, status, text: () => text };
}

it('kills the attempt and clears up when the executor is killed', async () => {
  const { executor, sleeper, helper } = await startExecutor();
  process.kill(-executor.pid, 'SIGKILL');
  await until(() => !isAlive(helper));
  expect(isAlive(sleeper)).toBe(false);
  expect(readdirSync(box.temp)).toEqual([]);
});

it('kills the attempt of a frozen executor when its lease runs out', async () => {
  const { executor, sleeper, status } = await startExecutor();
  executor.kill('SIGUSR2');
  await until(() => !isAlive(sleeper));
  executor.kill('SIGCONT');
  expect(await status()).toBe('lost');
});

it('carries on through Ctrl-C, and through a SIGTERM to the helper', async () => {
  const { executor, helper, status, text } = await startExecutor(waitFor('go'));
  process.kill(-executor.pid, 'SIGINT');
  process.kill(helper, 'SIGTERM');
  await until(() => text().includes('interrupted'));
  writeFileSync(join(box.root, 'go'), '');
  expect(await status()).toBe('succeeded');
});

it('neither blocks nor queues a flood while the executor is frozen', async () => {
  const flood = `${waitFor('go')}; head -c 60000000 /dev/zero | tr '\\0' x; echo LAST; touch flooded`;
  const { executor, status, text } = await startExecutor(flood);
  executor.kill('SIGSTOP');
  writeFileSync(join(box.root, 'go'), '');
  await until(() => existsSync(join(box.root, 'flooded')));
  executor.kill('SIGCONT');
  expect(await status()).toBe('succeeded');
  expect(text().slice(-50)).toContain('xLAST\n');
  expect(text().length).toBeLessThan(3 * LIMITS.outputTailChars);
});

it('clears up after an executor that was killed with its helper, and after no other', async () => {
  const [dead, live] = await Promise.all([startExecutor(), startExecutor()]);
  process.kill(dead.helper, 'SIGSTOP');
  dead.executor.kill('SIGKILL');
  await once(dead.executor, 'exit');
  process.kill(dead.helper, 'SIGKILL');
  await until(() => !isAlive(dead.helper));
  expect(isAlive(dead.sleeper)).toBe(true);

  await new Commands({ folder: box.temp }).close();
  expect([dead.sleeper, live.sleeper, live.helper].map(isAlive)).toEqual([false, true, true]);
  expect(readdirSync(box.temp)).toEqual([expect.stringContaining(`-${live.executor.pid}-`)]);
});
