import type { Builtin, BuiltinSettings } from './builtins';
import type { Autonomy, OutputTarget } from './outputs';
import type { Guardrails, Provider, Tools } from './skills';
import type { Chain, EventTrigger } from './triggers';

export type Overlap = 'skip' | 'queue' | 'allow' | 'replace';
export type CatchUp = 'latest' | 'all' | 'none';

export interface Alerts {
  /** The channel that gets pages. Default: the one named by `owner`, else `page_channel`, else `owner_email`. */
  page?: string;
  /** The channel that gets log notices. Default: the local outbox. */
  log?: string;
  /** Seconds. A failed scheduled run pages when the next slot is further off than this. */
  page_within: number;
  /** This many failed runs in a row page. */
  stopped_after: number;
}

export interface Credential {
  name: string;
  /** The variable, in the command's environment, that holds it. */
  env?: string;
  /** A date, as 2027-06-01. It has expired from the start of that day, in UTC. */
  expires?: string;
  owner?: string;
  rotate?: string;
}

/** Exactly one of `file`, `url` and `command` is set. */
export interface InputSource {
  file?: string;
  url?: string;
  command?: string;
  /** The path of a JSON Schema. */
  schema?: string;
  max_age?: number;
}

export interface Dependency {
  name: string;
  kind: 'model' | 'tool';
  url: string;
  /** The name of one of the runner's credentials, which is sent as a bearer token. */
  credential?: string;
}

/** A way to count something from outside the job. At most one of `sql`, `command` and `files` is set. */
export interface Counter {
  sql?: string;
  /** The PostgreSQL URL for `sql`. Default: `state_store`. */
  database?: string;
  command?: string;
  /** An absolute glob. */
  files?: string;
}

export interface HealthRules {
  every?: number;
  step_interval?: number;
  readiness?: Dependency[];
  /** With no counter, it counts what the runs reported as `produced`. */
  productivity?: Counter & { window: number; min: number };
}

export interface Reconcile {
  source: Counter;
  destination: Counter;
  tolerance: number;
  every: number;
}

/** A runbook once it is checked: defaults filled, names folded, paths absolute and durations in seconds. */
export interface RunnerDefinition {
  runner: string;
  title?: string;
  owner?: string;
  role?: string;
  /** Exactly one of `entrypoint`, `skill`, `builtin` and `external` is set. */
  entrypoint?: string;
  /** `name@version`. */
  skill?: string;
  builtin?: Builtin;
  with?: BuiltinSettings;
  /** `anthropic/…` or `openai/…`. Default: its role's, else Claude Sonnet. */
  model?: string;
  fallback_model?: string;
  base_url?: string;
  tools?: Tools;
  /** Set for every skill. */
  guardrails?: Guardrails;
  meter?: Provider[];
  outputs?: OutputTarget[];
  /** Default: `semi_auto`. */
  autonomy?: Autonomy;
  on?: EventTrigger[];
  chain?: Chain;
  /** It is shown on the status page. */
  public?: boolean;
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
  /** Set for every command, and for any other runner that has a command to count or to fetch its input. */
  cwd?: string;
  user?: string;
  env?: Record<string, string>;
  env_file?: string;
  path?: string[];
  prompt_version?: string;
  first?: string;
  budget?: { per_run_usd?: number; per_day_usd?: number };
  state_store?: string;
  /** `sha256(a + b)`, as `parseKeyExpression` takes it. */
  idempotency_key?: string;
  kill_switch?: string;
  credentials?: Credential[];
  input?: InputSource;
  /** Default: an hour. */
  start_within?: number;
  retries?: number;
  /** Its dead letters are drained by running it. */
  drain?: boolean;
  depends_on?: string[];
  health?: HealthRules;
  reconcile?: Reconcile;
  external?: true;
  /** For an external job with no schedule: the most time between two pings. */
  period?: number;
  /** Set for every external job. */
  grace?: number;
  post_only?: boolean;
  alerts: Alerts;
}
