import {
  type ApplyDocument,
  type Fault,
  LIMITS,
  type MonitorDefinition,
  type RunnerDefinition,
  type Settings,
  type SkillFile,
} from '#libs/contracts';
import { fieldAt, inOrder } from '#libs/file-keys';
import { isPinned, type SkillFolder } from '#libs/skills';
import { checkDocument, isTooLarge } from './check-document';
import { SettingsKeys } from './settings';
import { checkSkill } from './skills/check-skill';

export interface CheckedSources {
  runners: { definition: RunnerDefinition; file: string | null; source: Source }[];
  monitors: { definition: MonitorDefinition; file: string | null }[];
  settings: Settings | undefined;
  /** The documents that `settings` is merged from. */
  settingsParts: { settings: Settings; file: string | null }[];
  faults: Fault[];
}

interface CheckedDocuments extends CheckedSources {
  /** By the folders that the runners name. */
  skills: Map<string, SkillFolder>;
}

/** A document that may know on which line each of its fields is. */
export interface Source {
  file?: string;
  body: unknown;
  skill_files?: SkillFile[];
  lineOf?(field: string): number;
}

const RENAME_ONE = 'Rename or remove one of the two. A name is unique among runners and monitors.';

/** Checks each document, then the rules between them. Several settings documents merge into one. */
export function checkDocuments(documents: ApplyDocument[]): CheckedDocuments {
  const checked = checkSources(documents.map(({ file, body, skill_files }) => ({ file, body, skill_files })));
  const skills = new Map<string, SkillFolder>();
  const sent = new Set<string>();
  const naming = checked.runners.flatMap(({ definition: { skill: folder }, file, source }) =>
    folder === undefined || isPinned(folder) ? [] : { folder, file, files: source.skill_files },
  );
  for (const { folder, files } of naming) {
    if (files === undefined || sent.has(folder)) continue;
    sent.add(folder);
    const skill = checkSkill(folder, files);
    if (Array.isArray(skill)) checked.faults.push(...skill);
    else skills.set(folder, skill);
  }
  for (const { file } of naming.filter(({ folder }) => !sent.has(folder))) {
    const fix = 'Use `midwatch apply`, send them as "skill_files", or pin a published skill as name@version.';
    checked.faults.push({ file, line: null, field: 'skill', message: "The folder's files were not sent.", fix });
  }
  return { ...checked, skills };
}

export function checkSources(sources: Source[]): CheckedSources {
  if (sources.length > LIMITS.documentsPerApply) {
    const fault = faultOfAll(`There are more than ${LIMITS.documentsPerApply} documents.`, 'Apply them in parts.');
    return { runners: [], monitors: [], settings: undefined, settingsParts: [], faults: [fault] };
  }
  const runners: CheckedSources['runners'] = [];
  const monitors: CheckedSources['monitors'] = [];
  const settingsParts: CheckedSources['settingsParts'] = [];
  const faults: Fault[] = [];
  const firstGiven = new Map<string, string>();

  /** Notes that a document gives something that may be given only once. */
  function claim(what: string, source: Source, field: string, fix: string): boolean {
    const file = source.file ?? null;
    const line = source.lineOf?.(field) ?? null;
    const here = `${file ?? 'a document with no file'}${line === null ? '' : `:${line}`}`;
    const first = firstGiven.get(what);
    if (first === undefined) firstGiven.set(what, here);
    else faults.push({ file, line, field, message: `${what} is given twice: in ${first} and in ${here}.`, fix });
    return first === undefined;
  }

  for (const source of sources) {
    const checked = checkDocument(source.body, source.file);
    if (checked.kind === 'faulty') {
      faults.push(...checked.faults.map((fault) => ({ ...fault, line: source.lineOf?.(fault.field) ?? null })));
    } else if (checked.kind === 'runner') {
      const { definition } = checked;
      const field = 'agent' in (source.body as object) ? 'agent' : 'runner';
      if (claim(`The name "${definition.runner}"`, source, field, RENAME_ONE)) {
        runners.push({ definition, file: source.file ?? null, source });
      }
    } else if (checked.kind === 'monitor') {
      const { definition } = checked;
      if (claim(`The name "${definition.monitor}"`, source, 'monitor', RENAME_ONE)) {
        monitors.push({ definition, file: source.file ?? null });
      }
    } else {
      const { channels = {}, rotations = {}, ...rest } = checked.settings;
      for (const key of Object.keys(rest)) claim(`The setting "${key}"`, source, key, 'Keep one of the two.');
      for (const [key, named] of Object.entries({ channels, rotations })) {
        for (const name of Object.keys(named)) {
          claim(`The channel or rotation "${name}"`, source, fieldAt(key, name), 'Rename or remove one of the two.');
        }
      }
      settingsParts.push({ settings: checked.settings, file: source.file ?? null });
    }
  }

  const merged = settingsParts.length > 0 ? merge(settingsParts.map(({ settings }) => settings)) : undefined;
  if (merged && isTooLarge(merged)) {
    faults.push(
      faultOfAll(`Together, the settings exceed ${LIMITS.documentBytes / 1024} KiB.`, 'Remove some channels.'),
    );
  }
  return { runners, monitors, settings: merged, settingsParts, faults };
}

function merge(parts: Settings[]): Settings {
  const merged = parts.reduce((sum, part) => ({ ...sum, ...part }));
  return inOrder(SettingsKeys, {
    ...merged,
    channels: merged.channels && union(parts.map((part) => part.channels)),
    rotations: merged.rotations && union(parts.map((part) => part.rotations)),
  });
}

function union<Value>(maps: (Record<string, Value> | undefined)[]): Record<string, Value> {
  return Object.fromEntries(maps.flatMap((map) => Object.entries(map ?? {})).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function faultOfAll(message: string, fix: string): Fault {
  return { file: null, line: null, field: '', message, fix };
}
