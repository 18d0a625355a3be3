export type Overlap = 'skip' | 'queue' | 'allow' | 'replace';
export type CatchUp = 'latest' | 'all' | 'none';
export type Builtin = 'noop';

export interface Alerts {
  /** The channel that gets pages. Default: the one named by `owner`, else `owner_email`. */
  page?: string;
  /** The channel that gets log notices. Default: the local outbox. */
  log?: string;
  /** Seconds. A failed scheduled run pages when the next slot is further off than this. */
  page_within: number;
  /** This many failed runs in a row page. */
  stopped_after: number;
}

/** A runbook once it is checked: defaults filled, names folded, paths absolute and durations in seconds. */
export interface RunnerDefinition {
  runner: string;
  title?: string;
  owner?: string;
  role?: string;
  /** Exactly one of `entrypoint` and `builtin` is set. */
  entrypoint?: string;
  builtin?: Builtin;
  schedule?: string;
  timezone: string;
  /** When absent, a slot is skipped and any other trigger queues. */
  overlap?: Overlap;
  catch_up: CatchUp;
  pool: string;
  max_runtime_seconds: number;
  retry_lost: boolean;
  time_bounded: boolean;
  /** A program and its arguments; `-c` and the entrypoint follow. Set for every command. */
  shell?: string;
  /** Set for every command. */
  cwd?: string;
  user?: string;
  env?: Record<string, string>;
  env_file?: string;
  path?: string[];
  prompt_version?: string;
  first?: string;
  alerts: Alerts;
}

export interface WebhookChannel {
  type: 'webhook';
  url: string;
  /** The Standard Webhooks signing secret. */
  secret: string;
}

export type Channel = WebhookChannel;

export interface Settings {
  owner_email?: string;
  public_url?: string;
  /** The canary that monitors on one network get. Empty: none. */
  external_check_url?: string;
  channels?: Record<string, Channel>;
}
