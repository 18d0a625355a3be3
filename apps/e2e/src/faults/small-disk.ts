// The only disk that is ever filled: a tmpfs that one seed's processes alone can see, and that goes when they end.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import { statSync, statfsSync } from 'node:fs';
import { appendFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

const BYTES = 128 * 1024 * 1024;
const TMPFS = 0x01021994;

/** The start of a command that runs with a small disk at `dir`. Undefined where this system allows none. */
export function onSmallDisk(dir: string, bytes = BYTES): [string, ...string[]] | undefined {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const mount = `mount -t tmpfs -o size=${bytes} tmpfs "$0" && exec "$@"`;
  const args = [...asRoot, '--mount', '--propagation', 'private', 'sh', '-c', mount, dir];
  return spawnSync('unshare', [...args, 'true']).status === 0 ? ['unshare', ...args] : undefined;
}

function isSmallDisk(dir: string): boolean {
  const { type, blocks, bsize } = statfsSync(dir);
  return type === TMPFS && blocks * bsize === BYTES && statSync(dir).dev !== statSync(dirname(dir)).dev;
}

/** Takes all the room, and whatever comes free, for this long. */
export async function fill(dir: string, ms: number): Promise<void> {
  assert(isSmallDisk(dir), `${dir} is not the suite's own small disk.`);
  const file = join(dir, 'filler');
  const piece = Buffer.alloc(4 * 1024 * 1024);
  const topUp = async (): Promise<void> => {
    try {
      for (;;) await appendFile(file, piece);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  };
  await topUp();
  for (const until = Date.now() + ms; Date.now() < until; await delay(20)) await topUp();
  await rm(file);
}
