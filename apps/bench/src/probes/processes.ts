import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export async function stop(child: ChildProcess): Promise<void> {
  if (child.kill()) await once(child, 'exit');
}

export async function withTarget<Result>(use: (url: string) => Promise<Result>): Promise<Result> {
  const target = fork(join(__dirname, 'target.js'));
  try {
    const [port] = (await once(target, 'message')) as [number];
    return await use(`http://127.0.0.1:${port}/`);
  } finally {
    await stop(target);
  }
}
