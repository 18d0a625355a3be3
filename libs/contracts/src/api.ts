// The shapes of the HTTP API. The build turns them into the JSON Schemas that check requests and fill the OpenAPI
// document, so their comments and `@` annotations are public.
import type { RunnerDefinition } from './definitions';
import type { CloudEvent, EventData, EventType, Role } from './events';
import type { Incident, NoticeBody, RunbookEntry } from './incidents';
import type { Skill, SkillFile } from './skills';
import type { MonitorState } from './monitors';
import type { OutputSummary } from './outputs';
import type { EndStatus, FailureClass, Heartbeat, Precondition, Progress, Rating, RunStatus, Trigger } from './runs';

/** RFC 9457 problem details. */
export interface Problem {
  type: string;
  title: string;
  status: number;
  detail: string;
  /** For a refused definition: each fault. */
  errors?: Fault[];
}

/** One thing wrong with a definition. */
export interface Fault {
  file: string | null;
  line: number | null;
  /** A dotted path, such as `alerts.page`. Empty for the document as a whole. */
  field: string;
  message: string;
  fix: string;
}

export interface Page<Item> {
  items: Item[];
  /** Pass it as `cursor` for the next page. Null on the last one. */
  next_cursor: string | null;
}

export interface PageQuery {
  /**
   * @asType integer
   * @minimum 1
   * @maximum 1000
   * @default 100
   */
  limit?: number;
  /** @pattern ^[A-Za-z0-9_-]{1,128}$ */
  cursor?: string;
}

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

export interface Runner {
  id: string;
  name: string;
  title: string | null;
  /** The first of `killed`, `frozen` and `paused` that applies. */
  state: 'active' | 'paused' | 'killed' | 'frozen';
  revision: number;
  /** The file that it came from. */
  file: string | null;
  schedule: string | null;
  timezone: string;
  next_slot: string | null;
  /** Null for a runner that Midwatch starts itself, and for a token that may only read. */
  ping_url: string | null;
  /** The same by name, wherever `ping_url` is given. */
  ping_slug_url?: string;
  last_run: Run | null;
  definition: RunnerDefinition;
}

export interface MonitorSummary {
  name: string;
  title: string | null;
  state: MonitorState;
  paused: boolean;
  production: boolean;
  revision: number;
  file: string | null;
}

export interface Status {
  url: string;
  version: string;
  runners: Runner[];
  monitors: MonitorSummary[];
  open_incidents: number;
  warnings: string[];
}

export interface ApplyDocument {
  /**
   * The absolute path of its file. Relative paths in it start there.
   * @maxLength 4096
   */
  file?: string;
  /** A runbook, a monitor or the settings, with the keys of the YAML file. */
  body: Record<string, unknown>;
  /**
   * The files of the folder that its `skill` names. Of several runbooks that name one folder, one brings them.
   * @maxItems 1000
   */
  skill_files?: SkillFile[];
}

export interface ApplyRequest {
  /** @maxItems 5000 */
  documents: ApplyDocument[];
  /** Shows the changes and saves nothing. */
  dry_run?: boolean;
  /**
   * Absolute paths of files or folders. A runner or monitor that came from under one, and is not among the documents, is removed.
   * @maxItems 5000
   */
  prune?: string[];
}

export interface Change {
  kind: 'runner' | 'monitor' | 'skill' | 'settings';
  name: string;
  action: 'created' | 'updated' | 'unchanged' | 'removed';
  /** Its revision after the change; for a skill, its version. */
  revision: number | null;
  /** The lines of its YAML that changed, each starting with `+`, `-` or a space. */
  diff: string;
}

export interface Applied {
  dry_run: boolean;
  changes: Change[];
  warnings: string[];
}

/** A runbook or a monitor, with the keys of the YAML file. Its name may be left out. */
export type DefinitionBody = Record<string, unknown>;

export interface EditQuery {
  /** Shows the change and saves nothing. */
  dry_run?: boolean;
  /** Changes it although it came from a file. The next `apply` of that file undoes the change. */
  overwrite?: boolean;
  /**
   * Changes it only while this is its revision. 0: only if there is none of that name.
   * @asType integer
   * @minimum 0
   */
  if_revision?: number;
}

export interface Revision {
  name: string;
  revision: number;
  saved_at: string;
  by: string;
  file: string | null;
  /** A runner's or a monitor's, in its normal form. */
  definition: DefinitionBody;
  /** Against the revision before it, as in a `Change`. */
  diff: string;
}

export interface PublishedSkill extends Skill {
  published_at: string;
  by: string;
}

export interface ScheduleQuery {
  /**
   * Whatever a runbook's `schedule` may be.
   * @maxLength 1000
   */
  cron: string;
  /**
   * Default: UTC.
   * @maxLength 64
   */
  timezone?: string;
  /**
   * Default: 5.
   * @asType integer
   * @minimum 1
   * @maximum 100
   */
  count?: number;
}

export interface ComingSlots {
  slots: string[];
}

export interface ExternalCheck {
  /**
   * Empty: none.
   * @maxLength 2048
   */
  url: string;
}

/** The types of the events that Midwatch appends itself. */
export type OwnEventType = EventType;

/** The `data` of each. */
export type OwnEventData = EventData;

export interface EventFilter {
  /**
   * Event types, separated by commas. `runner.*` matches each type that starts so.
   * @maxLength 2000
   * @pattern ^[A-Za-z0-9_.-]*\*?(,[A-Za-z0-9_.-]*\*?)*$
   */
  type?: string;
  /**
   * Subjects, separated by commas.
   * @pattern ^[A-Za-z0-9_,-]{1,2000}$
   */
  subject?: string;
}

export interface EventsQuery extends PageQuery, EventFilter {}

export interface FeedQuery extends EventFilter {
  /**
   * Starts after this position; 0 is the whole log. `Last-Event-ID` overrides it. Default: new events only.
   * @asType integer
   * @minimum 0
   * @maximum 9007199254740991
   */
  after?: number;
  /**
   * Starts at the first event at or after this time, which is ISO 8601 with a zone. With `after`, the later one counts.
   * @pattern ^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)$
   */
  since?: string;
}

/** A notice that was captured locally, because no channel took it. */
export interface OutboxItem extends NoticeBody {
  notice_id: string;
  to: string | null;
  /** A line fit for a mail's subject. */
  subject: string;
  captured_at: string;
}

export interface SecretValue {
  /** @minLength 1 */
  value: string;
}

export interface Secret {
  name: string;
  updated_at: string;
}

export interface TokenRequest {
  role: Role;
  /**
   * What the log calls its holder. Default: its id.
   * @pattern ^[A-Za-z0-9 _.@-]{1,63}$
   */
  name?: string;
}

export interface Token {
  token_id: string;
  name: string;
  role: Role;
  created_at: string;
}

export interface NewToken extends Token {
  /** Shown this once. */
  token: string;
}

export interface ReplayRequest {
  /**
   * What to rebuild. Default: every read model and the snapshots.
   * @maxItems 100
   */
  names?: string[];
  /** Compares and swaps nothing. */
  verify?: boolean;
  /** Republishes the log into JetStream instead. */
  stream?: boolean;
}

export interface ReplayResult {
  /** How many events it went through. */
  events: number;
  rebuilt: {
    name: string;
    rows: number;
    /** How many live rows were wrong, missing or spare. */
    differences: number;
    /** The ids of the first few. */
    examples: string[];
  }[];
}

/** The `data` of each server-sent event in the reply to a replay. The last is `done` or `failed`. */
export type ReplayMessage =
  | { kind: 'progress'; position: number; head: number }
  | { kind: 'done'; result: ReplayResult }
  | { kind: 'failed'; detail: string };

export interface Finding {
  check: string;
  level: 'ok' | 'warning' | 'error';
  detail: string;
  fix?: string;
}

export interface Health {
  status: 'ok' | 'failing';
  services: string[];
  /** `ok`, or what is wrong. */
  checks: Record<string, string>;
}

export interface KillRequest {
  /** @maxLength 1000 */
  reason?: string;
}

export type EntryPage = Page<RunbookEntry>;
export type RevisionPage = Page<Revision>;
export type SkillPage = Page<PublishedSkill>;
export type Findings = Finding[];
export type RunPage = Page<Run>;
export type RunnerPage = Page<Runner>;
export type IncidentPage = Page<Incident>;
export type EventPage = Page<CloudEvent>;
export type OutboxPage = Page<OutboxItem>;
export type SecretPage = Page<Secret>;
export type TokenPage = Page<Token>;
