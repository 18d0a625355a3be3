import { isDeepStrictEqual } from 'node:util';
import { INSTALLATION, type NewEvent, type Read, type RunnerDefinition, type Settings } from '#libs/contracts';
import { observeFlag } from './gate';
import { runbookStream } from './runbook';
import { ownSchedule, runnerStream } from './runner';
import { readSettings } from './settings';
import { abandonDueSlots, firstSlot } from './slots';

export interface SavedRunner {
  definition: RunnerDefinition;
  file: string | null;
}

export interface Apply {
  settings?: Settings;
  runners: SavedRunner[];
  /** The names of the runners to remove. */
  remove: string[];
  by: string;
}

/** Saves a revision of whatever changed. It is one append, so it happens as a whole or not at all. */
export function applyDefinitions(read: Read, { settings, runners, remove, by }: Apply, now: Date): NewEvent[] {
  return [
    ...(settings ? saveSettings(read, settings, by) : []),
    ...runners.flatMap((runner) => saveRunner(read, runner, by, now)),
    ...remove.flatMap((name) => removeRunner(read, name, by, now)),
  ];
}

export function setExternalCheck(read: Read, { url, by }: { url: string; by: string }): NewEvent[] {
  return saveSettings(read, { ...readSettings(read), external_check_url: url }, by);
}

function saveSettings(read: Read, given: Settings, by: string): NewEvent[] {
  const current = readSettings(read);
  // The API can set this one too, so a file that leaves it out leaves it alone.
  const { external_check_url } = { ...current, ...given };
  const settings = external_check_url === undefined ? given : { ...given, external_check_url };
  if (isDeepStrictEqual(current, settings)) return [];
  return [{ type: 'settings.saved', subject: INSTALLATION, data: { settings, by } }];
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
