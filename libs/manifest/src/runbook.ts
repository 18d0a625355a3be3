import { IsNotIn, Matches, NotContains } from 'class-validator';
import { type Alerts, type Builtin, type CatchUp, type Overlap, VARIABLE_NAME } from '#libs/contracts';
import { isTimezone } from '#libs/runs';
import { listOf, mapOf } from './keys/collections';
import { type Kind, says, withRules } from './keys/kind';
import { count, duration, flag, line, name, oneOf, path, Satisfies, text, tidied, verbatim } from './keys/scalars';
import { Key, nested } from './keys/section';
import { CHANNEL_NAME_CHARS } from './settings';

export const NAME_KEYS = ['runner', 'agent'] as const;
export const COMMAND_KEYS = ['shell', 'cwd', 'user', 'env', 'env_file', 'path'] as const;
export const DEFAULT_SHELL = 'bash -o pipefail';

const SET_BY_MIDWATCH = ['RUN_ID', 'ATTEMPT', 'PROMPT_VERSION', 'IDEMPOTENCY_KEY', 'CONTEXT', 'REPORT', 'DRY_RUN'].map(
  (suffix) => `MIDWATCH_${suffix}`,
);

const variableName: Kind = {
  schema: { pattern: VARIABLE_NAME.source, not: { enum: [...SET_BY_MIDWATCH, '__proto__'] } },
  read: (value) => value,
  rules: [
    Matches(
      VARIABLE_NAME,
      says('It is not a variable name.', 'Use up to 128 letters, digits and _, with no digit first.'),
    ),
    IsNotIn([...SET_BY_MIDWATCH, '__proto__'], says('Midwatch keeps this name for itself.', 'Choose another name.')),
  ],
};

const schedule = tidied(verbatim(1000), (value) => value.trim().replace(/\s+/g, ' '));

const timezone = withRules(
  line(64),
  Satisfies(isTimezone, 'It is not a time zone.', 'Use a name such as Europe/Berlin, America/New_York or UTC.'),
);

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

class AlertKeys implements Alerts {
  @Key(line(CHANNEL_NAME_CHARS), 'The channel that gets pages. Default: the one named by `owner`, else `owner_email`.')
  page?: string;

  @Key(line(CHANNEL_NAME_CHARS), 'The channel that gets log notices. Default: the local outbox.')
  log?: string;

  @Key(duration(0), 'A failed scheduled run pages when the next slot is further off than this.')
  page_within: number = 3 * 3600;

  @Key(count(1, 1000), 'This many failed runs in a row page.')
  stopped_after: number = 3;
}

/** The keys of a runbook. To add one, declare it here and in `RunnerDefinition`, and take it off `unsupported`. */
export class RunbookKeys {
  static readonly unsupported: readonly string[] = `autonomy base_url budget chain credentials depends_on drain external
    fallback_model grace guardrails health idempotency_key input kill_switch meter model on outputs period post_only
    public reconcile retries skill start_within state_store tools with`.split(/\s+/);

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
  ]);

  @Key(name(), "The runner's name. Capitals are folded.")
  runner?: string;

  @Key(name(), 'The same as `runner`.')
  agent?: string;

  @Key(line(200), 'A name for people to read.')
  title?: string;

  @Key(line(CHANNEL_NAME_CHARS), 'Who answers for it. A channel of this name gets its pages.')
  owner?: string;

  @Key(line(63), 'A category, such as analyst.')
  role?: string;

  @Key(text(65_536), 'The command, which `shell` runs.')
  entrypoint?: string;

  @Key(oneOf(['noop'], ['http', 'sync', 'dedupe', 'rollup', 'recurring_charges']), 'A built-in to run instead.')
  builtin?: Builtin;

  @Key(schedule, 'A cron, an alias such as "@daily", or "@every 90s". Without one, it runs only when triggered.')
  schedule?: string;

  @Key(timezone, 'The time zone of the schedule, such as Europe/Berlin.')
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

  @Key(line(200), "The version that each run records. Default: the command's git commit, else the revision.")
  prompt_version?: string;

  @Key(text(1000), 'The first command for whoever is paged. It may use {run_id}.')
  first?: string;

  @Key(nested(AlertKeys), 'Where notices go, and when a failure pages.')
  alerts: Alerts = { ...new AlertKeys() };
}
