import type { OutputSummary } from '../outputs';
import type { EndStatus, FailureClass, Heartbeat, Precondition, Progress, Rating, RunStatus, Trigger } from '../runs';
import type { Page, PageQuery } from './pages';

export interface TriggerRequest {
  /**
   * The runner's id or name.
   * @maxLength 63
   */
  runner_id: string;
  /** Any JSON value. The job finds it in the file `$MIDWATCH_CONTEXT`. */
  input?: unknown;
  /** Checks the preconditions and runs it with `MIDWATCH_DRY_RUN=1`, and commits no key or incident. */
  dry_run?: boolean;
  /** Runs it even if its `idempotency_key` has succeeded already. */
  force?: boolean;
}

export interface Triggered {
  run_id: string;
}

/**
 * @minItems 1
 * @maxItems 1000
 */
export type TriggerBatch = TriggerRequest[];

export type TriggeredBatch = Triggered[];

export interface Attempt {
  number: number;
  executor: string;
  status: 'running' | EndStatus;
  started_at: string;
  ended_at: string | null;
  exit_code: number | null;
  error: string | null;
  /** A result that arrived after the attempt was declared lost. It changed nothing. */
  late_result?: { status: EndStatus; exit_code: number | null; error: string | null };
}

export interface Run extends Progress {
  run_id: string;
  runner: string;
  revision: number;
  status: RunStatus;
  trigger: Trigger;
  slot: string | null;
  queued_at: string;
  started_at: string | null;
  ended_at: string | null;
  prompt_version: string | null;
  input_revision: string | null;
  failure_class: FailureClass | null;
  /** Why it failed, was cancelled or was skipped. */
  error: string | null;
  /** Which precondition refused it. */
  refused_by?: Precondition;
  dry_run?: true;
  attempts: Attempt[];
  tools_used: string[];
  /** Without their bodies, which `GET /api/v1/outputs?run_id=` has. */
  outputs: OutputSummary[];
  rating?: Rating;
  /** The position of the event that started it. */
  event_position?: number;
  /** How many levels it is below the run that began its line of chains and events. */
  depth?: number;
  /** While it runs: the newest heartbeat. */
  heartbeat?: Heartbeat;
}

export type RunPage = Page<Run>;

export interface RunsQuery extends PageQuery {
  /** @maxLength 63 */
  runner?: string;
}

export interface OutputQuery {
  /**
   * The `cursor` of the previous reply. Default: the start.
   * @pattern ^[0-9]{1,9}-[0-9]{1,15}$
   */
  cursor?: string;
}

/** A stretch of a run's output. Ask again with its `cursor` until it has `ended`. */
export interface RunOutput {
  text: string;
  cursor: string;
  /** More is stored already. */
  more: boolean;
  /** The run is over, and this is the last of its output. */
  ended: boolean;
}
