import { spawn } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, startUp } from '#libs/testing';

it("the manual's NATS consumer sees each completion once, through a wiped broker", async () => {
  const up = await startUp();
  const [, sample] = /```js\n(.*?)```/s.exec(readFileSync('docs/events.md', 'utf8'));
  const program = `${sample}\nawait follow(${JSON.stringify(up.feed)}, ({ run_id }) => console.log(run_id));`;
  const consumer = spawn(process.execPath, ['--input-type=module', '-e', program], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let printed = '';
  consumer.stdout.on('data', (text) => (printed += text));
  try {
    await up.client.save({ runner: 'job', builtin: 'noop' });
    const before = await up.client.start('job');
    await eventually(() => expect(printed).toBe(`${before}\n`));
    const { nats } = up.pids();
    rmSync(join(up.data, 'nats'), { recursive: true, maxRetries: 5 });
    await eventually(() => expect(up.pids().nats ?? nats).not.toBe(nats));
    const after = await up.client.start('job');
    await eventually(() => expect(printed).toBe(`${before}\n${after}\n`));
  } finally {
    consumer.kill();
    await up.stop();
  }
});
