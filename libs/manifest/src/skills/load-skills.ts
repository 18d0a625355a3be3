import { realpath } from 'node:fs/promises';
import type { Fault, SkillFile } from '#libs/contracts';
import { isPinned } from '#libs/skills';
import type { CheckedSources, Source } from '../check-documents';
import { checkSkill } from './check-skill';
import { readSkillFolder } from './read-skill';

/** Reads and checks each folder that the runbooks name, and gives its files to the first that names it. */
export async function loadSkills(
  runners: CheckedSources['runners'],
  sources: Source[],
): Promise<{ filesOf: Map<Source, SkillFile[]>; faults: Fault[] }> {
  const filesOf = new Map<Source, SkillFile[]>();
  const faults: Fault[] = [];
  const folders = new Map<string, Source>();
  for (const { definition, source } of runners) {
    const { skill } = definition;
    if (skill !== undefined && !isPinned(skill) && !folders.has(skill)) folders.set(skill, source);
  }
  if (folders.size === 0) return { filesOf, faults };

  // A runbook or an env_file may lie in the skill's folder, and may hold secrets.
  const withheld = await realPaths([
    ...sources.flatMap(({ file }) => file ?? []),
    ...runners.flatMap(({ definition }) => definition.env_file ?? []),
  ]);
  for (const [folder, source] of folders) {
    const read = await readSkillFolder(folder, withheld);
    const checked = read.faults.length > 0 ? read.faults : checkSkill(folder, read.files);
    if (!Array.isArray(checked)) filesOf.set(source, checked.files);
    else faults.push(...checked.map((fault) => (fault.file === folder ? atTheKey(fault, source) : fault)));
  }
  return { filesOf, faults };
}

/** What is wrong with the folder as a whole is shown where the runbook names it. */
function atTheKey(fault: Fault, source: Source): Fault {
  const [file, line] = [source.file ?? null, source.lineOf?.('skill') ?? null];
  return { ...fault, file, line, field: 'skill', message: `${fault.file}: ${fault.message}` };
}

async function realPaths(paths: string[]): Promise<Set<string>> {
  return new Set(await Promise.all([...new Set(paths)].map((path) => realpath(path).catch(() => path))));
}
