import { messageOf } from '#libs/contracts';
import type { RunningCli } from './cli';
import { eventually } from './eventually';

const GRACE_MS = 60_000;

/** A command that runs until it is stopped. */
export interface Daemon {
  pid: number;
  /** All that it has printed, on both streams. */
  output(): string;
  /** Signals it, by default with SIGTERM, and gives its exit code. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
  /** `kill -9` of this one process. */
  kill(): Promise<void>;
}

/** Waits until `check` passes. If the command ends first, or never gets there, the error has its output. */
export async function whenUp({ child, printed }: RunningCli, check: () => unknown): Promise<Daemon> {
  const { process } = child;
  const hasEnded = (): boolean => process.exitCode !== null || process.signalCode !== null;
  try {
    await eventually(() => hasEnded() || check(), { timeoutMs: 110_000 });
    if (hasEnded()) throw new Error(await child.ended);
  } catch (cause) {
    await child.stop('SIGTERM', GRACE_MS);
    throw new Error(`midwatch did not come up (${messageOf(cause)}):\n${printed.all}`, { cause });
  }
  return {
    pid: process.pid as number,
    output: () => printed.all,
    stop: (signal = 'SIGTERM') => child.stop(signal, GRACE_MS).then(() => process.exitCode),
    kill: () => child.stop('SIGKILL', GRACE_MS),
  };
}
