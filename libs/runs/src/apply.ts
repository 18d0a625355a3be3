import { isDeepStrictEqual } from 'node:util';
import { type NewEvent, type Read, type RunnerDefinition, type Settings } from '#libs/contracts';
import { observeFlag } from './gate';
import { runbookStream } from './runbook';
import { ownSchedule, runnerStream } from './runner';
import { saveSettings, type Origins } from './settings';
import { abandonDueSlots, firstSlot } from './slots';

export interface SavedRunner {
  definition: RunnerDefinition;
  file: string | null;
}

export interface Apply {
  settings?: Settings;
  /** Where the settings came from, as `SaveSettings` has it. */
  origins?: Origins;
  files?: string[];
  runners: SavedRunner[];
  /** The names of the runners to remove. */
  remove: string[];
  by: string;
}

/** Saves a revision of whatever changed. It is one append, so it happens as a whole or not at all. */
export function applyDefinitions(
  read: Read,
  { settings, origins = {}, files = [], runners, remove, by }: Apply,
  now: Date,
): NewEvent[] {
  return [
    ...(settings ? saveSettings(read, { settings, origins, files, by }) : []),
    ...runners.flatMap((runner) => saveRunner(read, runner, by, now)),
    ...remove.flatMap((name) => removeRunner(read, name, by, now)),
  ];
}

function saveRunner(read: Read, { definition, file }: SavedRunner, by: string, now: Date): NewEvent[] {
  const { runner: name, timezone } = definition;
  const schedule = ownSchedule(definition);
  const runbook = read(runbookStream, name);
  if (runbook && !runbook.removed && runbook.file === file && isDeepStrictEqual(runbook.definition, definition))
    return [];

  const runner = read(runnerStream, name);
  const keepsSlots =
    runner.status === 'paused' ||
    (runner.status === 'active' && runner.schedule === schedule && runner.timezone === timezone);
  const next_slot = keepsSlots ? runner.next_slot : firstSlot(runner, schedule, timezone, now);
  const revision = (runbook?.revision ?? 0) + 1;
  return [
    ...(keepsSlots ? [] : abandonDueSlots(runner, 'the schedule was changed', now)),
    { type: 'runner.saved', subject: name, data: { runner: name, revision, definition, file, next_slot, by } },
    // A flag that is no longer looked at could never be seen to clear.
    ...(definition.kill_switch === undefined ? observeFlag(read, { runner: name, tripped: false }) : []),
  ];
}

function removeRunner(read: Read, name: string, by: string, now: Date): NewEvent[] {
  const runner = read(runnerStream, name);
  if (runner.status === 'absent') return [];
  return [
    ...abandonDueSlots(runner, 'the runner was removed', now),
    { type: 'runner.removed', subject: name, data: { runner: name, by } },
  ];
}
