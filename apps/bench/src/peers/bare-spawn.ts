import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { concurrently, perSecond } from '../timing';

/** The default shell of a command, with nothing recorded and no output kept. */
export function bareSpawn(count: number): Promise<number> {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, LANG: process.env.LANG };
  const one = async (): Promise<void> => {
    const [code] = (await once(spawn('bash', ['-o', 'pipefail', '-c', 'true'], { env, stdio: 'ignore' }), 'exit')) as [
      number,
    ];
    assert.equal(code, 0);
  };
  return perSecond(count, (runs) => concurrently(runs, 16, one));
}
