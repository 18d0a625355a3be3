import { randomInt } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { monotonicNow } from '../protocol';
import { GIVE_UP_MS, HAS_PROC, readProcLink, readStat, readTable, signal, type ProcessEntry } from './table';
import { removeTree } from './remove-tree';

const NAME = /^midwatch-commands-(\d+)-(\d+)-(\d+)-(\d{13,})$/;

/** One helper's folder, and the mark that all its descendants carry. The folder's name says who owns it. */
export interface Workspace {
  path: string;
  mark: string;
}

export function newWorkspace(folder: string): Workspace {
  const mark = String(randomInt(2 ** 40, 2 ** 48));
  const name = ['midwatch-commands', pidNamespace(), process.pid, readStat(process.pid)?.start ?? 0, mark].join('-');
  try {
    // /proc shows real paths.
    return { path: join(realpathSync(folder), name), mark };
  } catch (cause) {
    throw new Error(`The temp folder ${folder} cannot be used. Create it, or set TMPDIR for the executor.`, { cause });
  }
}

/** Kills all that a dead helper started, and removes its files. */
export async function clearWorkspace(workspace: Workspace): Promise<void> {
  const giveUpAt = monotonicNow() + GIVE_UP_MS;
  while (killOnce(workspace) && monotonicNow() < giveUpAt) await delay(10);
  await removeTree(workspace.path);
}

/** Clears up after this user's executors that were killed together with their helpers. */
export async function clearAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [, namespace, pid, start, mark] = NAME.exec(name) ?? [];
    // A pid from another container says nothing here.
    if (!mark || namespace !== pidNamespace() || isRunning(Number(pid), Number(start))) continue;
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) continue;
    await clearWorkspace({ path: join(realpathSync(folder), name), mark });
  }
}

function killOnce({ path, mark }: Workspace): boolean {
  const table = readTable();
  // This executor may itself have been started by a command of the dead one.
  table.delete(process.pid);
  const doomed = new Set<number>();
  const belongs = (entry: ProcessEntry): boolean =>
    entry.mark === mark ||
    entry.report?.startsWith(`${path}/`) ||
    doomed.has(entry.parent) ||
    doomed.has(entry.session);
  for (let before = -1; before < doomed.size;) {
    before = doomed.size;
    for (const entry of table.values()) if (belongs(entry)) doomed.add(entry.pid);
  }
  return [...doomed].filter((pid) => signal(pid, 'SIGKILL')).length > 0;
}

function isRunning(pid: number, start: number): boolean {
  if (!HAS_PROC) return signal(pid, 0);
  const stat = readStat(pid);
  return stat !== undefined && stat.alive && stat.start === start;
}

function pidNamespace(): string {
  return /\d+/.exec(readProcLink('self/ns/pid'))?.[0] ?? '0';
}
