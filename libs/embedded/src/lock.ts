import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';

const BSD_O_EXLOCK = 0x20;
const FLAGS = constants.O_RDWR | constants.O_CREAT;

export type Unlock = () => void;

/** Takes the kernel's lock on a file, or gives undefined if it is held. It ends with its process, so is never stale. */
export function tryLock(file: string): Unlock | undefined {
  const fd = process.platform === 'linux' ? openWithFlock(file) : openWithFlag(file);
  return fd === undefined ? undefined : () => closeSync(fd);
}

function openWithFlock(file: string): number | undefined {
  const fd = openSync(file, FLAGS, 0o600);
  // Node has no flock(2). The lock belongs to the open file, so it outlives the program that took it.
  const { status, error, stderr } = spawnSync('flock', ['-n', '3'], {
    stdio: ['ignore', 'ignore', 'pipe', fd],
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
  });
  if (status === 0) return fd;
  closeSync(fd);
  if (error) throw new Error(`Cannot lock ${file}: ${error.message}. Install util-linux, which has flock.`);
  if (stderr.length > 0) throw new Error(`Cannot lock ${file}: ${stderr.toString().trim()}. Use a local disk.`);
  return undefined;
}

function openWithFlag(file: string): number | undefined {
  try {
    return openSync(file, FLAGS | constants.O_NONBLOCK | BSD_O_EXLOCK, 0o600);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return undefined;
    throw error;
  }
}
