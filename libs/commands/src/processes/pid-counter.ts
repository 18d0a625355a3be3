import { monotonicNow } from '../protocol';
import { listPids, readProc } from './table';

/** Unwatched for longer than this, the counter may have gone all the way round. */
const MAX_GAP_MS = 500;
/** Past this many, listing /proc is cheaper than asking for each pid. */
const MAX_PROBES = 256;

/** Follows the kernel's newest pid. Within one lap, a process that started later has a higher pid. */
export class PidCounter {
  private laps = 0;
  private newest = 0;
  private readAt = 0;

  /** Gives the current lap. `justStarted` exposes a sandbox whose /proc makes the counter up. */
  read(justStarted = 0): number {
    const newest = Number(readProc('loadavg').split(' ')[4] ?? 0);
    const now = monotonicNow();
    if (newest < this.newest || now - this.readAt > MAX_GAP_MS) this.laps++;
    this.newest = newest;
    this.readAt = now;
    return newest >= justStarted ? this.laps : -1;
  }

  /** Every pid that may belong to `pid` or to a later process, given the lap in which `pid` started. */
  since(pid: number, lap: number): number[] {
    if (this.read() !== lap) return listPids();
    if (this.newest - pid > MAX_PROBES) return listPids().filter((candidate) => candidate >= pid);
    return Array.from({ length: this.newest - pid + 1 }, (_, index) => pid + index);
  }
}
