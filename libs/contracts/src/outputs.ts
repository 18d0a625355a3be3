import type { OfRun } from './events';

export type Autonomy = 'automatic' | 'semi_auto' | 'manual';
export type KeptTarget = 'insight' | 'work_item' | 'content_opportunity' | 'content_asset';
export type Target = KeptTarget | 'slack' | 'webhook' | 'fibery_task';
export type OutputStatus = 'held' | 'applied' | 'rejected' | 'discarded';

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

export interface Output {
  output_id: string;
  run_id: string | null;
  runner: string | null;
  target: Target;
  title: string;
  body: string;
  key: string;
  status: OutputStatus;
}

export interface OutputEvents {
  'output.staged': OfRun & StagedOutput & { output_id: string };
}

export const OUTPUT_LIMITS = {
  perAttempt: 1000,
  bytesPerAttempt: 16 * 1024 * 1024,
  titleChars: 500,
  bodyChars: 100_000,
  keyChars: 200,
} as const;
