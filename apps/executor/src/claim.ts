import {
  messageOf,
  type AttemptResult,
  type DeadItem,
  type Progress,
  type RunnerDefinition,
  type StagedOutput,
} from '#libs/contracts';
import type { OpenRun } from '#libs/runs';
import type { Cause } from './cause';

/** An attempt that the log has given to this executor. */
export interface Claim {
  runId: string;
  run: OpenRun;
  definition: RunnerDefinition;
  promptVersion: string;
  idempotencyKey: string;
  input: unknown;
  /** For a run that an event or a chain started. */
  cause?: Cause;
  /** How many dollars it may report before it is stopped. */
  allowance: number;
  /** A moment on the monotonic clock that is certainly no later than the start of its lease. */
  leasedAt: number;
  /** The trace context that its programs and calls continue. */
  traceparent?: string;
}

export interface Ending {
  result: AttemptResult;
  deadItems?: DeadItem[];
  outputs?: StagedOutput[];
}

/** For an error that the work did not class itself. */
export function failedWith(error: unknown, totals: Progress): Ending {
  return {
    result: { ...totals, status: 'failed', exit_code: null, failure_class: 'unknown', error: messageOf(error) },
  };
}
