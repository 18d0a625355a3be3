import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tethered } from './child';
import type { ClaimedFolder } from './claimed-folder';
import type { Context } from './context';
import { obtain } from './find';
import { natsConfig } from './nats-config';
import { natsProgram } from './programs';
import { watchServer, type Server } from './server';

export interface NatsServer extends Server {
  /** Whether the store was deleted since the last launch. The server does not notice, and must be restarted. */
  lostItsStore(): boolean;
}

export async function prepareNats(folder: ClaimedFolder, context: Context): Promise<NatsServer> {
  const { path } = await obtain(natsProgram(folder.stored), context);
  folder.remember({ nats_program: path });
  const config = join(folder.dir, 'nats.conf');
  const store = join(folder.dir, 'nats', 'jetstream');
  // The server may make its folders again by itself, so their presence proves nothing.
  const marker = join(store, '.intact');

  return {
    name: 'nats',
    stopSignal: 'SIGINT',
    lostItsStore: () => !existsSync(marker),
    launch(port) {
      mkdirSync(store, { recursive: true, mode: 0o700 });
      writeFileSync(marker, '');
      writeFileSync(config, natsConfig(folder.stored, port), { mode: 0o600 });
      const [program, ...args] = tethered([path, '--config', config]);
      const process = spawn(program, args, {
        cwd: folder.dir,
        env: {},
        detached: true,
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      return watchServer(folder.dir, 'nats', process, 'Server is ready');
    },
  };
}
