import { Matches, NotContains } from 'class-validator';
import {
  type Alerts,
  type Autonomy,
  type Builtin,
  BUILTINS,
  type BuiltinSettings,
  type CatchUp,
  type Chain,
  type Credential,
  type EventTrigger,
  type Guardrails,
  type HealthRules,
  type InputSource,
  type OutputTarget,
  type Overlap,
  type Provider,
  type Reconcile,
  type RunnerDefinition,
  type Tools,
} from '#libs/contracts';
import {
  anyValue,
  count,
  duration,
  flag,
  flagUrl,
  Key,
  line,
  listOf,
  listOfAtMost,
  mapOf,
  name,
  nested,
  oneOf,
  path,
  postgresUrl,
  says,
  text,
  tidied,
  timezone,
  url,
  variableName,
  verbatim,
  withRules,
} from '#libs/file-keys';
import { DependsOn, Owner, RouteKeys } from './alerts';
import { health, reconcile } from './health';
import { meter, model } from './models';
import { outputs } from './outputs';
import { budget, COMMAND_CHARS, credential, idempotencyKey, input } from './preconditions';
import { guardrails, skill, tools } from './skill-keys';
import { chain, triggers } from './triggers';

export const NAME_KEYS = ['runner', 'agent'] as const;
export const WORK_KEYS = ['entrypoint', 'skill', 'builtin', 'external'] as const;
export const DEFAULT_SHELL = 'bash -o pipefail';

const schedule = tidied(verbatim(1000), (value) => value.trim().replace(/\s+/g, ' '));

const user = withRules(
  line(64),
  Matches(/^\w[\w.@$-]*$/, says('It is not a user name.', 'Give the name of one account on the executors.')),
);

const searchFolder = withRules(
  path(),
  NotContains(
    ':',
    says('A folder on the PATH cannot have a colon.', 'List each folder apart, as in [bin, .venv/bin].'),
  ),
);

class AlertKeys extends RouteKeys implements Alerts {
  @Key(duration(0), 'A failed scheduled run pages when the next slot is further off than this.')
  page_within: number = 3 * 3600;

  @Key(count(1, 1000), 'This many failed runs in a row page.')
  stopped_after: number = 3;
}

/** The keys of a runbook. To add one, declare it here and in `RunnerDefinition`. */
export class RunbookKeys {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['name', 'runner'],
    ['command', 'entrypoint'],
    ['cmd', 'entrypoint'],
    ['cron', 'schedule'],
    ['tz', 'timezone'],
    ['timeout', 'max_runtime_seconds'],
    ['max_runtime', 'max_runtime_seconds'],
    ['environment', 'env'],
    ['workdir', 'cwd'],
    ['description', 'title'],
    ['triggers', 'on'],
    // A tool that reads YAML 1.1 takes `on` for a boolean, and writes it back so.
    ['true', 'on'],
  ]);

  @Key(name(), "The runner's name. Capitals are folded.")
  runner?: string;

  @Key(name(), 'The same as `runner`.')
  agent?: string;

  @Key(line(200), 'A name for people to read.')
  title?: string;

  @Owner()
  owner?: string;

  @Key(line(63), 'A category, such as analyst. The settings may give it a model.')
  role?: string;

  @Key(text(COMMAND_CHARS), 'The command, which `shell` runs.')
  entrypoint?: string;

  @Key(skill, 'A folder with a SKILL.md, which `apply` publishes; or a published one, as name@version.')
  skill?: string;

  @Key(oneOf(BUILTINS), 'A built-in to run instead.')
  builtin?: Builtin;

  @Key(anyValue({ type: ['object', 'null'] }), "The built-in's settings.")
  with?: BuiltinSettings;

  @Key(model, "A skill's model, as anthropic/… or openai/…. Default: its role's, else Claude Sonnet.")
  model?: string;

  @Key(model, 'The model that a skill turns to when the first keeps failing.')
  fallback_model?: string;

  @Key(url(), 'A compatible server that stands for the provider, for a skill or a metered command.')
  base_url?: string;

  @Key(tools, 'What a skill may use, beside its own files.')
  tools?: Tools;

  @Key(guardrails, "The limits of a skill's loop.")
  guardrails?: Guardrails;

  @Key(meter, "The providers whose calls from the command are counted, and held to the runner's budget.")
  meter?: Provider[];

  @Key(outputs, 'The targets for which a run may stage outputs.')
  outputs?: OutputTarget[];

  @Key(
    oneOf(['automatic', 'semi_auto', 'manual']),
    'Outputs are applied at once, or held for review; manual also lets only a person start it. Default: semi_auto.',
  )
  autonomy?: Autonomy;

  @Key(triggers, 'The events that start it.')
  on?: EventTrigger[];

  @Key(chain, 'The runners that follow it.')
  chain?: Chain;

  @Key(flag(), 'It is shown on the status page. Default: false.')
  public?: boolean;

  @Key(schedule, 'A cron, an alias such as "@daily", or "@every 90s". Without one, it runs only when triggered.')
  schedule?: string;

  @Key(timezone(), 'The time zone of the schedule, such as Europe/Berlin.')
  timezone: string = 'UTC';

  @Key(
    oneOf(['skip', 'queue', 'allow', 'replace']),
    'What a new run does while another is active. Default: a slot is skipped, and any other trigger queues.',
  )
  overlap?: Overlap;

  @Key(oneOf(['latest', 'all', 'none']), 'Which of the slots that were missed in downtime are run.')
  catch_up: CatchUp = 'latest';

  @Key(name(), 'Which executors may run it.')
  pool: string = 'default';

  @Key(duration(1), 'The time limit of an attempt.')
  max_runtime_seconds: number = 300;

  @Key(flag(), 'Runs it again when its executor vanished during an attempt.')
  retry_lost: boolean = false;

  @Key(flag(), 'Someone is waiting for this work. When false, only a state error pages.')
  time_bounded: boolean = true;

  @Key(line(1000), `A program and its arguments; -c and the entrypoint follow. Default: ${DEFAULT_SHELL}.`)
  shell?: string;

  @Key(path(), "The command's working folder. Default: the runbook's folder.")
  cwd?: string;

  @Key(user, "The account that the command runs as. Default: the executor's own.")
  user?: string;

  @Key(mapOf(variableName, verbatim(65_536), 'MODE: nightly'), 'Environment variables. "${NAME}" refers to a secret.')
  env?: Record<string, string>;

  @Key(path(), 'A file of NAME=value lines, which the executor reads.')
  env_file?: string;

  @Key(listOf(searchFolder), 'Folders to put before PATH.')
  path?: string[];

  @Key(
    line(200),
    "The version that each run records. Default: a skill's hash; a command's git commit, else the revision.",
  )
  prompt_version?: string;

  @Key(text(1000), 'The first command for whoever is paged. It may use {run_id}.')
  first?: string;

  @Key(budget, 'The most that it may spend, in dollars.')
  budget?: RunnerDefinition['budget'];

  @Key(postgresUrl(), "The job's own database, as postgres://…, which must answer before a run starts.")
  state_store?: string;

  @Key(idempotencyKey, 'A run whose key has already succeeded is skipped. Such as "sha256(input_revision + slot)".')
  idempotency_key?: string;

  @Key(flagUrl(), 'A flag at s3://, https:// or file://. While it exists, the runner is stopped.')
  kill_switch?: string;

  @Key(listOfAtMost(100, credential), 'The credentials that it needs, and when they expire.')
  credentials?: Credential[];

  @Key(input, 'Where its input comes from, and what that must satisfy.')
  input?: InputSource;

  @Key(duration(0), 'How long a scheduled run that is not ready is checked again. Default: 1h.')
  start_within?: number;

  @Key(count(0, 100), 'How often it is run again after a transient or unknown failure. Default: 0.')
  retries?: number;

  @Key(flag(), 'Its dead letters are drained by running it, with the item as the input. Default: false.')
  drain?: boolean;

  @DependsOn()
  depends_on?: string[];

  @Key(health, 'Checks of liveness, readiness and productivity, from outside the job.')
  health?: HealthRules;

  @Key(reconcile, 'Two counts that must agree. Drift is a state error.')
  reconcile?: Reconcile;

  @Key(flag(), 'Something else starts the job, and it reports to a ping URL. Default: false.')
  external?: true;

  @Key(duration(1), 'For an external job with no schedule: the most time between two pings.')
  period?: number;

  @Key(duration(1), 'For an external job: how late a ping may be. Default: 1h.')
  grace?: number;

  @Key(flag(), 'For an external job: only a POST counts as a ping. Default: false.')
  post_only?: boolean;

  @Key(nested(AlertKeys), 'Where notices go, and when a failure pages.')
  alerts: Alerts = { ...new AlertKeys() };
}
