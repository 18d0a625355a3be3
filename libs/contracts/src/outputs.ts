import type { Page, PageQuery } from './api';
import type { ByPerson, OfRun } from './events';
import type { Rating } from './runs';

export type Autonomy = 'automatic' | 'semi_auto' | 'manual';
export type KeptTarget = 'insight' | 'work_item' | 'content_opportunity' | 'content_asset';
export type Target = KeptTarget | 'slack' | 'webhook' | 'fibery_task';

/**
 * `applying` is accepted and not yet written: it is being sent, or its runner is frozen. A `failed` write is certainly
 * not done, and an `uncertain` one may be. Both wait for a person.
 */
export type OutputStatus = 'held' | 'applying' | 'applied' | 'rejected' | 'discarded' | 'failed' | 'uncertain';

/** Where a kept output stands once it is applied. It starts as `open`. */
export type ItemStatus = 'open' | 'in_progress' | 'done' | 'dismissed';

export const KEPT_TARGETS: readonly KeptTarget[] = ['insight', 'work_item', 'content_opportunity', 'content_asset'];

export function isKept(target: Target): target is KeptTarget {
  return (KEPT_TARGETS as readonly Target[]).includes(target);
}

/** One entry of a runbook's `outputs`. */
export interface OutputTarget {
  target: Target;
  /** `slack` and `webhook` have exactly one of `channel` and `url`. For `fibery_task`, `url` is the workspace's. */
  channel?: string;
  url?: string;
  /** Signs a `webhook` that has its own `url`. */
  secret?: string;
  /** The keys of `fibery_task`. `type` is such as "Space/Task", and the fields default to Space/Name and Space/Description. */
  token?: string;
  type?: string;
  title_field?: string;
  body_field?: string;
}

/** What an attempt hands over for one of its runner's targets. */
export interface StagedOutput {
  target: Target;
  title: string;
  body: string;
  key?: string;
}

/** An output without its body. */
export interface OutputSummary {
  output_id: string;
  /** Null, like `runner`, for a work item that was posted to the API. */
  run_id: string | null;
  runner: string | null;
  target: Target;
  title: string;
  key: string;
  status: OutputStatus;
  /** Why it was discarded, is waiting, or was not written. */
  reason: string | null;
  /** The name of the token that approved, rejected or posted it. */
  decided_by: string | null;
  /** Null unless it is an applied output of a kept target. */
  item_status: ItemStatus | null;
  staged_at: string;
  applied_at: string | null;
}

export interface Output extends OutputSummary {
  body: string;
}

export type OutputPage = Page<Output>;

export interface OutputsQuery extends PageQuery {
  status?: OutputStatus;
  target?: Target;
  item_status?: ItemStatus;
  /** @maxLength 63 */
  runner?: string;
  /** @maxLength 100 */
  run_id?: string;
}

/** How many outputs wait for a person. */
export interface ReviewCounts {
  held: number;
  failed: number;
  uncertain: number;
}

export interface ReviewRequest {
  /**
   * @minItems 1
   * @maxItems 1000
   */
  output_ids: string[];
}

export type ReviewedOutputs = OutputSummary[];

export interface ItemStatusRequest {
  item_status: ItemStatus;
}

export interface WorkItemRequest {
  /**
   * @maxLength 500
   * @pattern \S
   */
  title: string;
  /** @maxLength 100000 */
  body?: string;
  /**
   * A repeat with the same key makes nothing, and gets the first item.
   * @minLength 1
   * @maxLength 200
   */
  key?: string;
}

export interface RatingRequest {
  /** Null takes a rating back. */
  rating: Rating | null;
}

interface OfOutput extends OfRun {
  output_id: string;
  target: Target;
}

/** `by` is set for a work item that was posted to the API. */
// The schema's generator loses the type of a field that is picked from where it is only inherited.
type Content = Pick<OutputSummary, 'title' | 'key'> & { body: string };

type Created = Pick<OutputSummary, 'output_id' | 'run_id' | 'runner' | 'target'> & Content & Partial<ByPerson>;

export interface OutputEvents {
  /** A run's output, with its content and its first status. */
  'output.staged': OfOutput &
    Content & {
      status: 'held' | 'applying' | 'discarded';
      reason?: string;
      /** Its place among its attempt's outputs, from 0. */
      index: number;
      revision: number;
      pool: string;
    };
  /** Once for a run whose outputs wait for a person. It has the first few titles. */
  'outputs.held': OfRun & { count: number; titles: string[] };
  /** A person approved it. */
  'output.approved': OfOutput & ByPerson;
  /** A person rejected it. */
  'output.rejected': OfOutput & ByPerson;
  /** It waits, since its runner is frozen. */
  'output.paused': OfOutput;
  /** Its runner was unfrozen, so it goes on. */
  'output.resumed': OfOutput;
  /** The intent to send it. With no outcome by `deadline`, the outcome is uncertain. */
  'output.attempted': OfOutput & { attempt: number; deadline: string };
  /** The call failed, and is tried again at `until`. */
  'output.deferred': OfOutput & { reason: string; until: string };
  /** Its target accepted it. */
  'output.sent': OfOutput;
  /** It was not sent, or may not have been, and waits for a person. */
  'output.failed': OfOutput & { title: string; status: 'failed' | 'uncertain'; reason: string };
  /** A person asked for another try. */
  'output.retried': OfOutput & ByPerson;
  /** A person changed a work item's status. */
  'output.updated': ByPerson &
    Pick<OutputSummary, 'output_id' | 'run_id' | 'runner' | 'target'> & { item_status: ItemStatus };
  /** An insight was applied, and is kept. */
  'insight.created': Created;
  /** A work item was applied or posted, and is kept. */
  'work_item.created': Created;
  /** A content opportunity was applied, and is kept. */
  'content_opportunity.created': Created;
  /** A content asset was applied, and is kept. */
  'content_asset.created': Created;
}

/** Outputs. */
export const OUTPUT_LIMITS = {
  /** Outputs that one attempt stages. Past it: the run fails. */
  perAttempt: 1000,
  /** Those outputs together. Past it: the run fails. */
  bytesPerAttempt: 16 * 1024 * 1024,
  /** A title. Past it: the run fails. */
  titleChars: 500,
  /** A body. Past it: the run fails. */
  bodyChars: 100_000,
  /** A key. Past it: the run fails. */
  keyChars: 200,
  /** Tries of one outside write. Past it: it waits for a person. */
  tries: 8,
} as const;
