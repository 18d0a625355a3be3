// What the executor and its helper process say to each other.
import type { DeadItem, FailureClass, Heartbeat, Progress, StagedOutput } from '#libs/contracts';
import type { OutputChunk } from './attempt';

/** The helper looks at deadlines, output and reports this often. It sets no long timer, so none can overflow. */
export const TICK_MS = 50;

/** Milliseconds on a clock that all processes share, so a deadline stays true however late it is delivered. */
export function monotonicNow(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}

export interface Account {
  uid: number;
  gid: number;
}

/** All that the helper needs to run one attempt. */
export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** Absent: the executor's own. */
  account?: Account;
  context: string;
  /** Masked in this attempt, beside the shared ones. */
  secrets: string[];
  maxRuntimeSeconds: number;
}

export type Order =
  | { type: 'secrets'; values: string[] }
  | { type: 'start'; id: number; launch: Launch; killAt: number; graceMs: number }
  | { type: 'extend'; id: number; killAt: number }
  | { type: 'cancel' | 'kill'; id: number }
  | { type: 'close' };

export interface Failure {
  class: FailureClass;
  message: string;
  http_status?: number;
  credential?: string;
}

export interface Reported {
  progress: Progress;
  heartbeat: Heartbeat | null;
  failure: Failure | null;
  /** Of these two, only those since the last update. */
  deadItems: DeadItem[];
  outputs: StagedOutput[];
}

/** How the process ended, whatever it reported. */
export interface Ending {
  status: 'succeeded' | 'failed' | 'timed_out' | 'cancelled' | 'lost';
  exitCode: number | null;
  error: string | null;
}

export type Update =
  | { type: 'output'; id: number; chunk: OutputChunk }
  | { type: 'reported'; id: number; reported: Reported }
  | { type: 'ended'; id: number; ending: Ending };

export const CANCELLED: Ending = { status: 'cancelled', exitCode: null, error: 'cancelled' };
export const KILLED: Ending = {
  status: 'lost',
  exitCode: null,
  error: 'killed because its executor was stopping or had lost its lease',
};
