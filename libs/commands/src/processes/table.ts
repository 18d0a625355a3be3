// Reads the system's table of processes: from /proc on Linux, and from `ps` elsewhere.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

export const HAS_PROC = process.platform === 'linux';

/** How long a process may take to die of SIGKILL. One that waits on a dead disk never does. */
export const GIVE_UP_MS = 5000;

/** A process that forks and exits while the table is read hides its child, so the newcomers are read too. */
const MAX_ROUNDS = 50;

interface ProcessStat {
  pid: number;
  parent: number;
  group: number;
  session: number;
  /** With the pid, it names one process for good. */
  start: number;
}

export interface ProcessEntry extends ProcessStat {
  /** Its soft limit on file locks: Linux enforces none, and it outlives setsid, exec and a cleared environment. */
  mark?: string;
  /** The MIDWATCH_REPORT that it was started with. */
  report?: string;
}

export type ProcessTable = Map<number, ProcessEntry>;

export function listPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** The living processes among `candidates` that started at `since` or later. */
export function readTable(candidates: () => number[] = listPids, since = 0): ProcessTable {
  if (!HAS_PROC) return readTableFromPs();
  const table: ProcessTable = new Map();
  const seen = new Set<number>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const fresh = candidates().filter((pid) => !seen.has(pid));
    if (fresh.length === 0) break;
    for (const pid of fresh) {
      seen.add(pid);
      const stat = readStat(pid);
      if (!stat?.alive || stat.start < since) continue;
      const mark = /^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`))?.[1];
      const report = /(?:^|\0)MIDWATCH_REPORT=([^\0]*)/.exec(readProc(`${pid}/environ`))?.[1];
      table.set(pid, { ...stat, mark, report });
    }
  }
  return table;
}

export function readTableFromPs(): ProcessTable {
  const listing = execFileSync('ps', ['axeww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='], {
    encoding: 'utf8',
    env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' },
    maxBuffer: 256 * 1024 * 1024,
  });
  const table: ProcessTable = new Map();
  for (const row of listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.{24})(.*)$/gm)) {
    const [pid, parent, group] = row.slice(1, 4).map(Number) as [number, number, number];
    const report = / MIDWATCH_REPORT=(.*?report\.jsonl)/.exec(row[5] as string)?.[1];
    table.set(pid, { pid, parent, group, session: group, start: Date.parse(row[4] as string), report });
  }
  return table;
}

export function readStat(pid: number): (ProcessStat & { alive: boolean }) | undefined {
  // Most pids that are asked about are gone, and this is far cheaper than an exception.
  if (!existsSync(`/proc/${pid}`)) return undefined;
  const text = readProc(`${pid}/stat`);
  if (!text) return undefined;
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  /** By its number in proc(5). */
  const field = (number: number): number => Number(fields[number - 3]);
  const isThread = field(38) === -1;
  const isZombie = (fields[0] === 'Z' || fields[0] === 'X') && field(20) <= 1;
  const alive = !isThread && !isZombie;
  return { pid, parent: field(4), group: field(5), session: field(6), start: field(22), alive };
}

/** The path behind one of a process's descriptors. */
export function openFile(pid: number, descriptor: number): string {
  return readProcLink(`${pid}/fd/${descriptor}`).replace(/ \(deleted\)$/, '');
}

/** Empty when the process is gone or not ours to see. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

export function readProcLink(path: string): string {
  try {
    return readlinkSync(`/proc/${path}`);
  } catch {
    return '';
  }
}

/** Whether the signal was delivered. The process may be gone, or belong to another user by now. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
