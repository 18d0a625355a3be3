import { spawnSync, type ChildProcess } from 'node:child_process';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A process that Midwatch started and answers for. */
export class Child {
  /** Resolves with how it ended, such as `exit code 1` or `SIGKILL`. */
  readonly ended: Promise<string>;

  constructor(readonly process: ChildProcess) {
    this.ended = new Promise((resolve) => {
      process.once('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
      process.on('error', (error) => process.pid === undefined && resolve(error.message));
    });
  }

  /** Sends the signal, then SIGKILL if it has not ended in time. */
  async stop(signal: NodeJS.Signals, graceMs: number): Promise<void> {
    if (this.process.pid !== undefined) this.process.kill(signal);
    const timer = setTimeout(() => this.process.kill('SIGKILL'), Math.min(graceMs, LONGEST_TIMER_MS));
    await this.ended;
    clearTimeout(timer);
  }
}

export type Command = [program: string, ...args: string[]];

const SETPRIV = '/usr/bin/setpriv';
let canTether: boolean | undefined;

/** The same command, which gets SIGINT from the kernel when this process dies, where the system offers that. */
export function tethered(command: Command): Command {
  const prefix: Command = [SETPRIV, '--pdeathsig', 'INT'];
  canTether ??= spawnSync(SETPRIV, [...prefix.slice(1), '/bin/true']).status === 0;
  return canTether ? [...prefix, ...command] : command;
}
