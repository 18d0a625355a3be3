import { existsSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, type Finding } from '#libs/contracts';
import { find, installAdvice, onPath } from './find';
import { INSTALLATION_FILE, readStored, type Stored } from './installation';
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
  const folder: Finding[] = stored
    ? [
        privacy('data folder', dir, '700', 'warning'),
        privacy('credentials', join(dir, INSTALLATION_FILE), '600', 'error'),
      ]
    : [{ check: 'data folder', level: 'warning', detail: `${dir} holds no installation`, fix: 'Run `midwatch up`.' }];
  const servers = await Promise.all([postgresProgram(dir, stored), natsProgram(stored)].map(server));
  return [...folder, ...servers, disk(dir)];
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
  if (!existsSync(dir)) return disk(dirname(dir));
  const { bavail, bsize } = statfsSync(dir);
  const free = bavail * bsize;
  const detail = `${(free / GIB).toFixed(1)} GiB free in ${dir}`;
  if (free >= LOW_DISK_BYTES) return { check: 'disk', level: 'ok', detail };
  const fix = 'Free some space: on a full disk, nothing can be recorded.';
  return { check: 'disk', level: free < FULL_DISK_BYTES ? 'error' : 'warning', detail, fix };
}
