import type { RunnerDefinition } from '#libs/contracts';
import { parseSchedule, ScheduleError } from '#libs/runs';
import { inOrder, mentions, readSection } from './keys/section';
import type { Place } from './place';
import { COMMAND_KEYS, DEFAULT_SHELL, NAME_KEYS, RunbookKeys } from './runbook';

type Body = Record<string, unknown>;

/** Checks each key, then the rules between keys. The result counts only if `place` gained no fault. */
export function checkRunbook(body: Body, place: Place): RunnerDefinition {
  const { agent, runner = agent ?? '', ...keys } = readSection(RunbookKeys, body, place);
  checkName(body, place);
  checkWork(body, place);
  if (keys.schedule !== undefined) checkSchedule(keys.schedule, keys.timezone ?? 'UTC', place.at('schedule'));
  const defaults = keys.entrypoint === undefined ? {} : { shell: DEFAULT_SHELL, cwd: place.folder };
  return inOrder<RunnerDefinition>(RunbookKeys, { runner, ...defaults, ...keys });
}

function checkName(body: Body, place: Place): void {
  if (NAME_KEYS.every((key) => body[key] !== undefined)) {
    place.at('agent').refuse('"agent" and "runner" mean the same, and both are given.', 'Keep one of them.');
  } else if (!NAME_KEYS.some((key) => mentions(RunbookKeys, body, key))) {
    place.at('runner').refuse('The runbook has no name.', 'Add a line such as "runner: ledger-sync".');
  }
}

function checkWork(body: Body, place: Place): void {
  if (body.entrypoint !== undefined && body.builtin !== undefined) {
    place.at('builtin').refuse('A runner is a command or a built-in, not both.', 'Keep "entrypoint" or "builtin".');
  } else if (body.builtin !== undefined) {
    for (const key of COMMAND_KEYS.filter((commandKey) => body[commandKey] !== undefined)) {
      place.at(key).refuse('Only a command has this key, and this runner is a built-in.', 'Remove it.');
    }
  } else if (body.entrypoint !== undefined) {
    if (place.folder === undefined && body.cwd === undefined) {
      place.at('cwd').refuse('A command that comes from no file needs a working folder.', 'Give an absolute "cwd".');
    }
  } else if (!['entrypoint', 'builtin', 'skill', 'external'].some((key) => mentions(RunbookKeys, body, key))) {
    place.at('entrypoint').refuse('The runbook has nothing to run.', 'Add "entrypoint: COMMAND" or "builtin: noop".');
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
