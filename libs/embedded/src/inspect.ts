import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, type Finding } from '#libs/contracts';
import { find, installAdvice, onPath } from './find';
import { DEFAULT_PORT, INSTALLATION_FILE, LOOPBACK, readStored, type Stored } from './installation';
import { isFree } from './ports';
import { recordedPids } from './processes';
import { natsProgram, postgresProgram, type Program } from './programs';

const GIB = 1024 ** 3;
const LOW_DISK_BYTES = 2 * GIB;
const FULL_DISK_BYTES = GIB / 4;

export async function inspect(dir: string): Promise<Finding[]> {
  let stored: Stored | undefined;
  try {
    stored = readStored(dir);
  } catch (error) {
    return [{ check: 'data folder', level: 'error', detail: messageOf(error) }];
  }
  const folder = stored
    ? [
        unwritable(dir) ?? privacy('data folder', dir, '700', 'warning'),
        privacy('credentials', join(dir, INSTALLATION_FILE), '600', 'error'),
      ]
    : [unwritable(dir) ?? { check: 'data folder', level: 'ok' as const, detail: `${dir} can hold an installation` }];
  const servers = await Promise.all([postgresProgram(dir, stored), natsProgram(stored)].map(server));
  const isRunning = stored !== undefined && recordedPids(dir).up !== undefined;
  return [...folder, ...servers, disk(dir), ...(isRunning ? [] : await takenPort(stored))];
}

function nearestThere(path: string): string {
  return existsSync(path) ? path : nearestThere(dirname(path));
}

function unwritable(dir: string): Finding | undefined {
  const [check, there] = ['data folder', nearestThere(dir)];
  if (!statSync(there).isDirectory())
    return { check, level: 'error', detail: `${there} is not a folder`, fix: 'Pass --data with a folder.' };
  try {
    accessSync(there, constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    const detail = `this user cannot write in ${there} (${(error as NodeJS.ErrnoException).code})`;
    return { check, level: 'error', detail, fix: 'Run Midwatch as its owner, or pass --data with another folder.' };
  }
}

/** Of the port that `up` would take again, or at its first start. */
async function takenPort(stored: Stored | undefined): Promise<Finding[]> {
  const port = stored?.http_port ?? DEFAULT_PORT;
  const host = stored?.url ? new URL(stored.url).hostname.replace(/^\[|\]$/g, '') : LOOPBACK;
  if (await isFree(host, port).catch(() => true)) return [];
  const effect = stored?.http_port ? ', and its ping URLs and links will change' : '';
  const detail = `${port} is taken, so \`up\` will choose another${effect}`;
  return [{ check: 'port', level: 'warning', detail, fix: 'Stop the program that has it, or give `up` a --port.' }];
}

function privacy(check: string, path: string, mode: string, level: Finding['level']): Finding {
  if ((statSync(path).mode & 0o077) === 0) return { check, level: 'ok', detail: `${path} is private` };
  return { check, level, detail: `${path} is open to other users`, fix: `Run \`chmod ${mode} ${path}\`.` };
}

async function server(program: Program): Promise<Finding> {
  const check = program.name;
  try {
    const found = await find(program, process.env);
    if (found) return { check, level: 'ok', detail: `${found.version} at ${found.path}` };
  } catch (error) {
    return { check, level: 'error', detail: messageOf(error) };
  }
  const detail = `found no ${program.wanted}`;
  return program.fetchers.some(({ client }) => onPath(client, process.env))
    ? { check, level: 'warning', detail, fix: 'Run `midwatch up`, which fetches a private copy.' }
    : { check, level: 'error', detail, fix: installAdvice(program, process.env) };
}

function disk(dir: string): Finding {
  const there = nearestThere(dir);
  const { bavail, bsize } = statfsSync(there);
  const free = bavail * bsize;
  const detail = `${(free / GIB).toFixed(1)} GiB free in ${there}`;
  if (free >= LOW_DISK_BYTES) return { check: 'disk', level: 'ok', detail };
  const fix = 'Free some space: on a full disk, nothing can be recorded.';
  return { check: 'disk', level: free < FULL_DISK_BYTES ? 'error' : 'warning', detail, fix };
}
