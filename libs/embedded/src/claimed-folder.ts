import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#libs/contracts';
import { INSTALLATION_FILE, readStored, type Stored } from './installation';
import { tryLock, type Unlock } from './lock';
import { endLeftovers, recordedPids, recordProcess } from './processes';

/** A data folder that this process alone may run. */
export class ClaimedFolder {
  private constructor(
    readonly dir: string,
    public stored: Stored,
    readonly release: Unlock,
  ) {}

  /** Locks the folder, making it and its credentials if need be, and ends what a killed holder left running. */
  static async claim(dir: string): Promise<ClaimedFolder> {
    if (!readStored(dir)) create(dir);
    const unlock = tryLock(join(dir, 'up.lock'));
    if (!unlock) throw alreadyRunning(dir);
    try {
      // Covers a lock file that was deleted from under its holder.
      if ((recordedPids(dir).up ?? process.pid) !== process.pid) throw alreadyRunning(dir);
      const folder = new ClaimedFolder(dir, readStored(dir) ?? newCredentials(), unlock);
      folder.remember({});
      await endLeftovers(dir);
      folder.record('up', process.pid);
      return folder;
    } catch (error) {
      unlock();
      throw error;
    }
  }

  /** Saves all or nothing, and durably: without this file, the database and the stored secrets cannot be opened. */
  remember(changes: Partial<Stored>): void {
    this.stored = { ...this.stored, ...changes };
    const file = join(this.dir, INSTALLATION_FILE);
    fs.writeFileSync(`${file}.new`, `${JSON.stringify(this.stored, null, 2)}\n`, { mode: 0o600, flush: true });
    this.moveIntoPlace(`${file}.new`, file);
  }

  /** Renames within the folder, durably. */
  moveIntoPlace(from: string, to: string): void {
    fs.renameSync(from, to);
    const fd = fs.openSync(this.dir, 'r');
    fs.fsyncSync(fd);
    fs.closeSync(fd);
  }

  record(name: string, pid: number): void {
    recordProcess(this.dir, name, pid);
  }
}

function create(dir: string): void {
  let entries: string[];
  try {
    fs.mkdirSync(dir, { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
    entries = fs.readdirSync(dir);
    // A folder that holds other things, such as a home, keeps its mode. Each of Midwatch's own entries is private anyway.
    if (entries.length === 0) {
      fs.chmodSync(dir, 0o700);
      fs.writeFileSync(join(dir, '.gitignore'), '*\n');
    }
  } catch (cause) {
    throw new Error(`Cannot use ${dir} as the data folder: ${messageOf(cause)}. Pass --data DIR.`, { cause });
  }
  const foreign = entries.find((entry) => entry === 'postgres' || entry === 'nats');
  if (foreign && !entries.includes(INSTALLATION_FILE)) {
    throw new Error(
      `${dir} has a ${foreign}/ but no ${INSTALLATION_FILE}. Restore that file, or pass --data with an empty folder.`,
    );
  }
}

function alreadyRunning(dir: string): Error {
  const pid = recordedPids(dir).up;
  return new Error(
    `Midwatch is already running on ${dir}${pid ? ` (pid ${pid})` : ''}. ` +
      'Use `midwatch apply` to change what it runs, stop it first, or pass another --data DIR.',
  );
}

function newCredentials(): Stored {
  const random = (): string => randomBytes(32).toString('hex');
  return {
    secret: random(),
    token: `mw_${random()}`,
    postgres_password: random(),
    nats_password: random(),
    feed_password: random(),
  };
}
