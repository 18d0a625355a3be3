// What Linux says of a process.
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';

const TICK_MS = 10;

function megabytes(pid: number | undefined, file: string, field: string): number {
  const kibibytes = new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.[1];
  return (Number(kibibytes) * 1024) / 1e6;
}

export const peakMb = (pid?: number): number => megabytes(pid, 'status', 'VmHWM');
export const residentMb = (pid?: number): number => megabytes(pid, 'status', 'VmRSS');
export const resetPeak = (pid?: number): void => writeFileSync(`/proc/${pid}/clear_refs`, '5');

/** Their PSS as it would be with nothing else running: each program's files count once, and whole. */
export function proportionalMb(pids: number[]): number {
  const files = new Map<string, number>();
  let total = 0;
  for (const pid of pids) {
    total += megabytes(pid, 'smaps_rollup', 'Pss_Anon') + megabytes(pid, 'smaps_rollup', 'Pss_Shmem');
    const program = readlinkSync(`/proc/${pid}/exe`);
    files.set(program, Math.max(files.get(program) ?? 0, megabytes(pid, 'status', 'RssFile')));
  }
  return [...files.values()].reduce((sum, mb) => sum + mb, total);
}

/** With that of its children that have ended. */
export function cpuMs(pid?: number): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 15) ?? [];
  return ticks.reduce((sum, count) => sum + Number(count), 0) * TICK_MS;
}

export function withDescendants(pid?: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return [pid as number, ...children.flatMap((child) => withDescendants(Number(child)))];
}
