// One decision saves the settings, skills, runners and monitors of an apply, so it happens as a whole or not at all.
import { Refusal, type Fault, type NewEvent, type Read, type Settings, type Skill } from '#libs/contracts';
import { applyMonitors, monitorFileStream, type ApplyMonitors, type SavedMonitor } from '#libs/monitors';
import {
  applyDefinitions,
  DEFAULT_EXTERNAL_CHECK_URL,
  readSettings,
  runbookStream,
  type Apply,
  type SavedRunner,
} from '#libs/runs';
import { pinOf, publishSkills, readSkill, skillWithHash, type SkillFolder } from '#libs/skills';
import { Faulty } from '../http/problem.filter';

export type SubjectKind = 'runner' | 'monitor';

export interface ApplyAll extends Apply {
  monitors: SavedMonitor[];
  removeMonitors: string[];
  /** By the folders that the runners name. */
  skills: Record<string, SkillFolder>;
}

interface Decided {
  events: NewEvent[];
  /** As they are once it is saved. */
  settings: Settings;
  /** Each with its skill pinned. */
  runners: SavedRunner[];
  skills: Skill[];
}

/** What is saved under a name, unless it was removed. */
export function savedAs(
  read: Read,
  kind: SubjectKind,
  name: string,
): { definition: object; file: string | null; revision: number } | undefined {
  const saved = kind === 'runner' ? read(runbookStream, name) : read(monitorFileStream, name);
  return saved && !saved.removed ? saved : undefined;
}

export function decideApply(read: Read, command: ApplyAll, now: Date): Decided {
  const { monitors, removeMonitors, by } = command;
  const faults = takenNames(read, command);
  const published = publishSkills(read, Object.values(command.skills), by);
  const skills = [...published.versions.values()];
  const skillNamed = (named: string): Skill =>
    published.versions.get(command.skills[named]?.hash ?? '') ??
    skills.find((skill) => pinOf(skill) === named) ??
    readSkill(read, named);

  const runners = command.runners.map((runner) => {
    const { definition, file } = runner;
    if (definition.skill === undefined) return runner;
    try {
      return pinned(read, runner, skillNamed(definition.skill));
    } catch (error) {
      faults.push(faultOf(error, file, 'skill'));
      return runner;
    }
  });
  const saves = applyDefinitions(read, { ...command, runners }, now);
  const settings = saves.find((event) => event.type === 'settings.saved')?.data.settings ?? readSettings(read);

  const saving = { externalCheckUrl: settings.external_check_url ?? DEFAULT_EXTERNAL_CHECK_URL, by };
  const monitorSaves = monitors.flatMap((monitor) => saveMonitor(read, monitor, saving, now, faults));
  if (faults.length > 0) throw new Faulty(faults);
  // A name may pass from a monitor to a runner or back, so each is given up before it is taken.
  const removals = applyMonitors(read, { monitors: [], remove: removeMonitors, ...saving }, now);
  return { events: [...published.events, ...removals, ...saves, ...monitorSaves], settings, runners, skills };
}

function saveMonitor(
  read: Read,
  monitor: SavedMonitor,
  saving: Pick<ApplyMonitors, 'externalCheckUrl' | 'by'>,
  now: Date,
  faults: Fault[],
): NewEvent[] {
  try {
    return applyMonitors(read, { monitors: [monitor], remove: [], ...saving }, now);
  } catch (error) {
    faults.push(faultOf(error, monitor.file, 'probes'));
    return [];
  }
}

function pinned(read: Read, { definition, file }: SavedRunner, skill: Skill): SavedRunner {
  const given = definition.prompt_version;
  // A form sends back the hash that it was shown, which must not outlive a change of the skill.
  const isOwn = given !== undefined && !skillWithHash(read, given);
  return { definition: { ...definition, skill: pinOf(skill), prompt_version: isOwn ? given : skill.hash }, file };
}

function takenNames(read: Read, { runners, monitors, remove, removeMonitors }: ApplyAll): Fault[] {
  const leaving = { runner: new Set(remove), monitor: new Set(removeMonitors) };
  const taken = (field: SubjectKind, by: SubjectKind, name: string, file: string | null): Fault[] => {
    const other = savedAs(read, by, name);
    if (!other || leaving[by].has(name)) return [];
    const message = `A ${by} is named "${name}" already${other.file === null ? '' : `, from ${other.file}`}.`;
    return [{ file, line: null, field, message, fix: `Choose another name, or remove the ${by}, as --prune does.` }];
  };
  return [
    ...runners.flatMap(({ definition, file }) => taken('runner', 'monitor', definition.runner, file)),
    ...monitors.flatMap(({ definition, file }) => taken('monitor', 'runner', definition.monitor, file)),
  ];
}

/** A refusal says what is wrong in its first sentence, and what to do in the rest. */
function faultOf(error: unknown, file: string | null, field: string): Fault {
  if (!(error instanceof Refusal)) throw error;
  const [message = '', ...fix] = error.message.split(/(?<=\.) /);
  return { file, line: null, field, message, fix: fix.join(' ') };
}
