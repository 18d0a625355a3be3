import type { ChildProcess } from 'node:child_process';
import type { Families, Family } from '../processes/families';
import { GIVE_UP_MS, signal, type ProcessEntry } from '../processes/table';
import { monotonicNow, type Ending } from '../protocol';

/** What outlives a command's shell gets this long to finish, as the `tee` of `exec > >(tee log)` needs. */
const LINGER_MS = 200;

/** Decides when an attempt's processes are signalled, and how the attempt ended. */
export class Lifetime {
  /** Why it was stopped, if it did not end by itself. */
  stopped?: Ending;
  private exit?: { code: number | null; signal: string | null };
  private urgent = false;
  private wake = (): void => undefined;

  constructor(
    private readonly families: Families,
    private readonly graceMs: number,
  ) {}

  /** The first reason stands, but for `lost`, which also cuts the grace short. */
  stop(ending: Ending): void {
    if (ending.status === 'lost' ? this.urgent : this.stopped) return;
    this.urgent = ending.status === 'lost';
    if (this.stopped || !this.exit) this.stopped = ending;
    this.wake();
  }

  /** Resolves when the whole family is dead, or with those who could not be killed. */
  async watch(child: ChildProcess, family: Family): Promise<ProcessEntry[]> {
    child.on('exit', (code, signal) => {
      family.reaped = true;
      this.exit = { code, signal };
      this.wake();
    });
    while (!this.exit && !this.stopped) await this.pause();

    let members = await this.families.members(family);
    const alive = (): boolean => members.length > 0 || !family.reaped;
    if (this.stopped && !this.urgent) signalAll(family, members, 'SIGTERM');
    // The grace is the whole family's: a shell dies at once, while the program under it tidies up.
    const [patience, interval] = this.stopped ? [this.graceMs, 100] : [LINGER_MS, 20];
    for (const until = monotonicNow() + patience; alive() && !this.urgent && monotonicNow() < until;) {
      await this.pause(Math.min(interval, until - monotonicNow()));
      members = await this.families.members(family);
    }
    for (let wait = 1, until = monotonicNow() + GIVE_UP_MS; alive() && monotonicNow() < until; wait *= 2) {
      signalAll(family, members, 'SIGKILL');
      await this.pause(Math.min(wait, 50));
      members = await this.families.members(family);
    }
    this.families.remove(family);
    return members;
  }

  ending(lastLine: string): Ending {
    const exitCode = this.exit?.code ?? null;
    if (this.stopped) return { ...this.stopped, exitCode };
    if (exitCode === 0) return { status: 'succeeded', exitCode, error: null };
    if (exitCode === null) return { status: 'failed', exitCode, error: `killed by ${this.exit?.signal}` };
    return { status: 'failed', exitCode, error: `exit code ${exitCode}${lastLine && `: ${lastLine}`}` };
  }

  /** Until the shell exits, the attempt is stopped, or `ms` have passed. */
  private pause(ms?: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = ms === undefined ? undefined : setTimeout(resolve, Math.max(ms, 1));
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

/** Signals each process once. The group goes as one, which no fork in it can slip past. */
function signalAll({ root, reaped }: Family, members: ProcessEntry[], name: NodeJS.Signals): void {
  if (!reaped || members.some(({ group }) => group === root)) signal(-root, name);
  for (const { pid, group } of members) if (group !== root) signal(pid, name);
}
