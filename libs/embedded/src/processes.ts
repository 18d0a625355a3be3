import { spawnSync } from 'node:child_process';
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const FILE = 'processes.json';
const LEFTOVER_GRACE_MS = 5000;

interface Recorded {
  pid: number;
  identity: string | undefined;
}

export function isRunning(pid: number): boolean {
  return startOf(pid) !== undefined;
}

/** Notes a process as this folder's, so that the next start can end it. */
export function recordProcess(dir: string, name: string, pid: number): void {
  writeRecords(dir, { ...readRecords(dir), [name]: { pid, identity: identityOf(dir, pid) } });
}

/** For a process that is done with the folder, and lives on. */
export function forgetProcess(dir: string, name: string): void {
  const { [name]: forgotten, ...records } = readRecords(dir);
  writeRecords(dir, records);
}

function writeRecords(dir: string, records: Record<string, Recorded>): void {
  const file = join(dir, FILE);
  writeFileSync(`${file}.new`, JSON.stringify(records), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

/** This folder's live processes by name. A reused pid, or a record copied from another folder, is left out. */
export function recordedPids(dir: string): Record<string, number> {
  const live = Object.entries(readRecords(dir)).filter(([, record]) => isSameProcess(dir, record));
  return Object.fromEntries(live.map(([name, { pid }]) => [name, pid]));
}

/** Ends what an earlier holder of the folder left running. */
export async function endLeftovers(dir: string): Promise<void> {
  const end = async (record: Recorded): Promise<void> => {
    for (const signal of ['SIGINT', 'SIGKILL']) {
      if (record.pid === process.pid || !isSameProcess(dir, record)) return;
      try {
        process.kill(record.pid, signal);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
      const deadline = Date.now() + LEFTOVER_GRACE_MS;
      while (isSameProcess(dir, record) && Date.now() < deadline) await sleep(20);
    }
  };
  await Promise.all(Object.values(readRecords(dir)).map(end));
}

function readRecords(dir: string): Record<string, Recorded> {
  try {
    return JSON.parse(readFileSync(join(dir, FILE), 'utf8')) as Record<string, Recorded>;
  } catch {
    // Missing, or cut short by a power loss, which no process survived.
    return {};
  }
}

function isSameProcess(dir: string, { pid, identity }: Recorded): boolean {
  return identity !== undefined && identity === identityOf(dir, pid);
}

function identityOf(dir: string, pid: number): string | undefined {
  const start = startOf(pid);
  const { dev, ino } = statSync(dir, { bigint: true });
  return start && `${dev}:${ino} ${start}`;
}

/** When a process started, which tells it from a later one with its pid. Undefined once it has ended. */
function startOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const env = { LC_ALL: 'C', TZ: 'UTC' };
    const { stdout } = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
    return /^[^Z\s]\S*\s+(.+)/.exec(stdout.trim())?.[1];
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot} ${fields[19]}`;
  } catch {
    return undefined;
  }
}
