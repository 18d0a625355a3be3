import type { AttemptResult, DeadItem, Heartbeat, Progress, RunnerDefinition, StagedOutput } from '#libs/contracts';

export interface OutputChunk {
  /** Its place in the whole masked output, in UTF-16 code units. A jump means that output was dropped. */
  offset: number;
  text: string;
}

export interface CommandAttempt {
  definition: RunnerDefinition;
  runId: string;
  attempt: number;
  promptVersion: string;
  idempotencyKey: string;
  dryRun?: boolean;
  /** Becomes `$TRACEPARENT`, unless the runbook sets that. */
  traceparent?: string;
  /** Becomes the file `$MIDWATCH_CONTEXT`. */
  context: { trigger: unknown; input: unknown; parent: unknown };
  /** The whole secret store, decrypted. */
  secrets: ReadonlyMap<string, string>;
  /** Such as the installation's secret and the servers' passwords. */
  alsoMask: readonly string[];
  /** Variables that override all others. Those that name a secret are masked. */
  lent?: Record<string, string>;
  /** Secret values that the command must not get: a variable that holds one is left out. */
  withheld?: readonly string[];
  /** The command is dead this long after the call to `start`, unless the lease is extended. */
  leaseLeftMs: number;
  onOutput(chunk: OutputChunk): void;
  /** The totals so far, the newest heartbeat, and the symptom of a state error if one was reported. */
  onProgress(progress: Progress, heartbeat: Heartbeat | null, damage?: string): void;
}

export interface CommandOutcome {
  result: AttemptResult;
  deadItems: DeadItem[];
  outputs: StagedOutput[];
}

export interface RunningCommand {
  extendLease(leaseLeftMs: number): void;
  /** SIGTERM, then SIGKILL after the grace. */
  cancel(): void;
  /** SIGKILL at once. The attempt ends as `lost`. */
  kill(): void;
  /** Never rejects. Resolves once all descendants are dead and all output was handed over. */
  done: Promise<CommandOutcome>;
}

export interface CommandsOptions {
  /** Between SIGTERM and SIGKILL. Default: 10 s. */
  graceMs?: number;
  /** Where attempts keep their files, and where those of dead executors are looked for. Default: the temp folder. */
  folder?: string;
}
