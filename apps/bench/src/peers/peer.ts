import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Midwatch } from '../midwatch';
import type { PeerName } from './round';

/** One round of a peer, in a process and a database of its own, so that it leaves nothing running. */
export function peer(name: PeerName, count: number): (midwatch: Midwatch) => Promise<number> {
  return (midwatch) =>
    midwatch.withDatabase(async (url) => {
      const env = { ...process.env, PEER_DATABASE_URL: url, NO_LOG_SUCCESS: '1', NODE_NO_WARNINGS: '1' };
      const child = fork(require.resolve('./round'), [name, String(count)], {
        env,
        stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      });
      let figure: number | undefined;
      child.on('message', (message) => (figure = message as number));
      await once(child, 'close');
      if (figure === undefined) throw new Error(`The round of ${name} failed.`);
      return figure;
    });
}
