// Which keys go with a command, a skill, a built-in and an external job.
import { mentions, type Place } from '#libs/file-keys';
import { RunbookKeys, WORK_KEYS } from './runbook';

type Body = Record<string, unknown>;

const SHELL_KEYS = ['shell', 'cwd', 'user', 'path'] as const;
const VARIABLE_KEYS = ['env', 'env_file'] as const;
const CHECK_KEYS = ['health', 'reconcile', 'state_store', 'credentials', 'input', 'kill_switch'] as const;
const EXTERNAL_KEYS = ['period', 'grace', 'post_only'] as const;
const SKILL_KEYS = ['model', 'fallback_model', 'tools', 'guardrails'] as const;
const STARTING_KEYS = [
  'on',
  'outputs',
  'autonomy',
  'retries',
  'input',
  'budget',
  'idempotency_key',
  'drain',
  'kill_switch',
  'overlap',
  'start_within',
] as const;

/** Whether it has a command of any sort: to do the work, to fetch the input, to count, or as a skill's tool. */
export function hasCommand({ entrypoint, skill, input, health, reconcile }: Partial<RunbookKeys>): boolean {
  const parts = [input, health?.productivity, reconcile?.source, reconcile?.destination];
  return (entrypoint ?? skill) !== undefined || parts.some((part) => part?.command !== undefined);
}

export function checkWork(keys: RunbookKeys, body: Body, place: Place): void {
  const [work, second] = WORK_KEYS.filter((key) => body[key] !== undefined);
  if (second !== undefined) {
    place.at(second).refuse(`A runner has "${work}" or "${second}", not both.`, 'Keep one of them.');
  } else if (work !== undefined) {
    if (work === 'external') checkExternal(keys, body, place);
    else refuseAll(EXTERNAL_KEYS, keys, place, 'Only an external job has this key.');
    checkModelKeys(work, keys, body, place);
    checkCommandKeys(keys, body, place);
  } else if (!WORK_KEYS.some((key) => mentions(RunbookKeys, body, key))) {
    place
      .at('entrypoint')
      .refuse(
        'The runbook has nothing to run.',
        'Add "entrypoint: COMMAND", "skill: ./folder", "builtin: noop" or "external: true".',
      );
  }
}

function checkModelKeys(work: (typeof WORK_KEYS)[number], keys: RunbookKeys, body: Body, place: Place): void {
  if (work !== 'skill') refuseAll(SKILL_KEYS, keys, place, 'Only a skill has this key.');
  if (work !== 'builtin') refuseAll(['with'], keys, place, 'Only a built-in has settings under "with".');
  if (work !== 'entrypoint') {
    refuseAll(['meter'], keys, place, work === 'skill' ? 'A skill is always metered.' : 'Only a command is metered.');
  }
  if (work !== 'skill' && body.meter === undefined && keys.base_url !== undefined) {
    place.at('base_url').refuse('Only a skill or a metered command calls a model.', 'Add "meter", or remove it.');
  }
}

function checkExternal(keys: RunbookKeys, body: Body, place: Place): void {
  const why = 'Midwatch does not start an external job, so this key would do nothing.';
  refuseAll(STARTING_KEYS, keys, place, why);
  // Every normal form has these two, so only a value other than the default is a mistake.
  if (keys.retry_lost) refuseAll(['retry_lost'], keys, place, why);
  if (['all', 'none'].includes(keys.catch_up)) refuseAll(['catch_up'], keys, place, why);

  if (body.schedule !== undefined && body.period !== undefined) {
    place.at('period').refuse('An external job has "schedule" or "period", not both.', 'Keep one of them.');
  }
}

function checkCommandKeys(keys: RunbookKeys, body: Body, place: Place): void {
  if (body.entrypoint !== undefined || body.skill !== undefined || hasCommand(keys)) {
    const needsFolder = body.entrypoint !== undefined || hasCommand({ ...keys, skill: undefined });
    if (needsFolder && place.folder === undefined && body.cwd === undefined) {
      place.at('cwd').refuse('A command that comes from no file needs a working folder.', 'Give an absolute "cwd".');
    }
    return;
  }
  refuseAll(SHELL_KEYS, keys, place, 'This key is for a command, and this runner has none.');
  if (![...CHECK_KEYS, 'with', 'outputs'].some((key) => body[key] !== undefined && body[key] !== null)) {
    refuseAll(VARIABLE_KEYS, keys, place, 'This runner has no command and no check that could use variables.');
  }
}

function refuseAll(names: readonly (keyof RunbookKeys)[], keys: RunbookKeys, place: Place, why: string): void {
  for (const name of names) if (keys[name] !== undefined) place.at(name).refuse(why, 'Remove it.');
}
