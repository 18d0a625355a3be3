import { type Counter, DEFAULT_GUARDRAILS, type RunnerDefinition } from '#libs/contracts';
import { inOrder, mentions, type Place, readSection } from '#libs/file-keys';
import { parseSchedule, ScheduleError } from '#libs/runs';
import { checkBuiltinSettings } from './builtins';
import { checkWork, hasCommand } from './check-work';
import { DEFAULT_SHELL, NAME_KEYS, RunbookKeys } from './runbook';

type Body = Record<string, unknown>;

const DEFAULT_GRACE = 3600;

/** Checks each key, then the rules between keys. The result counts only if `place` gained no fault. */
export function checkRunbook(written: Body, place: Place): RunnerDefinition {
  const read = readSection(RunbookKeys, written, place);
  // "external: false" says what leaving it out says.
  const notExternal = (read.external as boolean | undefined) === false && { external: undefined };
  const body = { ...written, ...notExternal };
  const { agent, runner = agent ?? '', ...keys } = { ...read, ...notExternal };
  checkName(body, place);
  checkWork(keys, body, place);
  if (keys.schedule !== undefined) checkSchedule(keys.schedule, keys.timezone ?? 'UTC', place.at('schedule'));
  const definition = inOrder<RunnerDefinition>(RunbookKeys, {
    runner,
    ...(hasCommand(keys) && { shell: DEFAULT_SHELL, cwd: place.folder }),
    ...(keys.external && { grace: DEFAULT_GRACE }),
    ...(keys.skill !== undefined && { guardrails: DEFAULT_GUARDRAILS }),
    ...keys,
    ...(keys.builtin !== undefined && { with: checkBuiltinSettings(keys.builtin, keys.with, place.at('with')) }),
  });
  // A value that was refused is missing here, and would look like a second fault.
  if (place.faults.length === 0) checkMentions(definition, place);
  return definition;
}

function checkName(body: Body, place: Place): void {
  if (NAME_KEYS.every((key) => body[key] !== undefined)) {
    place.at('agent').refuse('"agent" and "runner" mean the same, and both are given.', 'Keep one of them.');
  } else if (!NAME_KEYS.some((key) => mentions(RunbookKeys, body, key))) {
    place.at('runner').refuse('The runbook has no name.', 'Add a line such as "runner: ledger-sync".');
  }
}

/** What one key says of another must be there. */
function checkMentions(definition: RunnerDefinition, place: Place): void {
  const { runner, credentials = [], depends_on = [], health = {}, reconcile, state_store } = definition;
  const { outputs = [], tools = {} } = definition;
  const { readiness = [], productivity } = health;
  const readinessPlace = place.at('health').at('readiness');
  checkUnique(credentials, 'name', place.at('credentials'));
  checkUnique(readiness, 'name', readinessPlace);
  checkUnique(outputs, 'target', place.at('outputs'));
  checkUnique(tools.http ?? [], 'host', place.at('tools').at('http'));

  for (const [index, { credential }] of readiness.entries()) {
    if (credential === undefined) continue;
    const declared = credentials.find(({ name }) => name === credential);
    const here = readinessPlace.at(index).at('credential');
    if (!declared) here.refuse('No credential has this name.', 'Declare it under "credentials", with its "env".');
    else if (!declared.env) here.refuse('That credential has no "env".', 'Give it the variable that holds its value.');
  }

  const counters: [Counter | undefined, Place][] = [
    [productivity, place.at('health').at('productivity')],
    [reconcile?.source, place.at('reconcile').at('source')],
    [reconcile?.destination, place.at('reconcile').at('destination')],
  ];
  for (const [counter, here] of counters) {
    if (counter?.sql !== undefined && (counter.database ?? state_store) === undefined) {
      here.at('sql').refuse('The query has no database.', 'Add "database" beside it, or "state_store" to the runbook.');
    }
  }

  if (tools.sql && (tools.sql.database ?? state_store) === undefined) {
    const fix = 'Add "database" beside "tables", or "state_store" to the runbook.';
    place.at('tools').at('sql').refuse('The tool has no database.', fix);
  }

  if (depends_on.includes(runner))
    place.at('depends_on').refuse('A runner cannot depend on itself.', 'Remove its own name.');
}

function checkUnique<Key extends string>(items: Record<Key, string>[], key: Key, place: Place): void {
  for (const [index, item] of items.entries()) {
    if (items.findIndex((other) => other[key] === item[key]) < index) {
      place.at(index).at(key).refuse(`An earlier item has this ${key}.`, 'Change or remove one of the two.');
    }
  }
}

function checkSchedule(schedule: string, timezone: string, place: Place): void {
  try {
    parseSchedule(schedule, timezone);
  } catch (error) {
    if (!(error instanceof ScheduleError)) throw error;
    place.refuse(error.message, error.fix);
  }
}
