import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type ApplyDocument, type Fault, LIMITS } from '#libs/contracts';
import { isMap } from '#libs/file-keys';
import { checkSources, type Source } from '../check-documents';
import { loadSkills } from '../skills/load-skills';
import { fileFault, findFiles, type FoundFile, unreadable } from './find-files';
import { parseYaml } from './parse-yaml';
import { hasOurName, isOurs, seemsOurs } from './recognise';

export interface Loaded {
  /** Fit to apply only when there are no faults. */
  documents: ApplyDocument[];
  /** The names of the runners that have no fault. */
  runners: string[];
  monitors: string[];
  hasSettings: boolean;
  faults: Fault[];
  /** Other programs' YAML files. */
  passedOver: string[];
}

interface Contents {
  sources: Source[];
  faults: Fault[];
}

/** Reads and checks files and folders, and reports every fault in them. */
export async function loadPaths(paths: string[]): Promise<Loaded> {
  const { files, faults } = await findFiles(paths);
  const sources: Source[] = [];
  const passedOver: string[] = [];
  for (const found of files) {
    if (sources.length > LIMITS.documentsPerApply) break;
    const contents = await loadFile(found);
    if (!contents) passedOver.push(found.file);
    for (const source of contents?.sources ?? []) sources.push(source);
    for (const fault of contents?.faults ?? []) faults.push(fault);
  }
  const checked = checkSources(sources);
  const skills = await loadSkills(checked.runners, sources);
  return {
    documents: sources.flatMap((source) => {
      const { file, body } = source;
      const skill_files = skills.filesOf.get(source);
      return isMap(body) ? [{ file, body, ...(skill_files && { skill_files }) }] : [];
    }),
    runners: checked.runners.map(({ definition }) => definition.runner),
    monitors: checked.monitors.map(({ definition }) => definition.monitor),
    hasSettings: checked.settings !== undefined,
    faults: [...faults, ...checked.faults, ...skills.faults].sort(byPosition),
    passedOver,
  };
}

/** Undefined for a file that is passed over. */
async function loadFile({ file, named }: FoundFile): Promise<Contents | undefined> {
  let bytes: Buffer;
  try {
    bytes = await buffer(createReadStream(file, { end: LIMITS.fileBytes }));
  } catch (error) {
    return { sources: [], faults: [unreadable(file, error)] };
  }
  const { sources, faults } = parseBytes(bytes, file);
  if (sources.length + faults.length === 0) {
    return named ? refused(file, 'The file is empty.', 'Write a runbook in it; `midwatch init` makes one.') : undefined;
  }
  const garbled = faults.length > 0 || sources.some(({ body }) => typeof body === 'string');
  const ours =
    named ||
    hasOurName(file) ||
    sources.some(({ body }) => isOurs(body)) ||
    (garbled && seemsOurs(bytes.toString('latin1', 0, LIMITS.documentBytes)));
  return ours ? { sources, faults } : undefined;
}

function parseBytes(bytes: Buffer, file: string): Contents {
  if (bytes.length > LIMITS.fileBytes) {
    return refused(file, `The file is larger than ${LIMITS.fileBytes / 2 ** 20} MiB.`, 'Split it into several files.');
  }
  if (!isUtf8(bytes) || bytes.includes(0)) return refused(file, 'The file is not UTF-8 text.', 'Save it as UTF-8.');
  return parseYaml(new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'), file);
}

function refused(file: string, message: string, fix: string): Contents {
  return { sources: [], faults: [fileFault(file, message, fix)] };
}

function byPosition(a: Fault, b: Fault): number {
  if (a.file === b.file) return (a.line ?? 0) - (b.line ?? 0);
  return (a.file ?? '') < (b.file ?? '') ? -1 : 1;
}
