import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { type Fault, LIMITS, messageOf } from '#libs/contracts';

export interface FoundFile {
  file: string;
  /** It was given by its own path, and not found in a folder. */
  named: boolean;
}

const YAML = /\.ya?ml$/i;

/** The files that were named, and the YAML files under the folders. Each comes once, however it is reached. */
export async function findFiles(paths: string[]): Promise<{ files: FoundFile[]; faults: Fault[] }> {
  const files = new Map<string, FoundFile>();
  const folders = new Set<string>();
  const faults: Fault[] = [];
  // Links are followed last, so that a file is known by its own path where it can be.
  const links: string[] = [];
  let entries = 0;

  async function visit(path: string, named: boolean): Promise<void> {
    try {
      const [real, stats] = await Promise.all([realpath(path), stat(path)]);
      if (stats.isDirectory()) {
        if (named || !isSkipped(basename(path))) await walk(path, real);
      } else if (stats.isFile()) {
        if (named || (YAML.test(path) && !files.has(real))) files.set(real, { file: path, named });
      } else if (named) {
        faults.push(fileFault(path, 'It is neither a file nor a folder.', 'Give a YAML file, or a folder of them.'));
      }
    } catch (error) {
      const strayLink = !named && links.includes(path) && (!YAML.test(path) || isSkipped(basename(path)));
      if (!strayLink) faults.push(unreadable(path, error));
    }
  }

  async function walk(folder: string, real: string): Promise<void> {
    if (folders.has(real) || entries > LIMITS.folderEntries) return;
    folders.add(real);
    const inside = await readdir(folder, { withFileTypes: true });
    if ((entries += inside.length) > LIMITS.folderEntries) {
      const message = `The folders hold more than ${LIMITS.folderEntries} entries; the search stopped here.`;
      faults.push(fileFault(folder, message, 'Name the runbooks, or the folders that hold them.'));
      return;
    }
    for (const entry of inside.filter(isWorthALook).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.isSymbolicLink()) links.push(join(folder, entry.name));
      else await visit(join(folder, entry.name), false);
    }
  }

  for (const path of new Set(paths.map((given) => resolve(given)))) await visit(path, true);
  for (const link of links) await visit(link, false);
  return { files: [...files.values()], faults };
}

function isSkipped(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}

function isWorthALook(entry: Dirent): boolean {
  return entry.isDirectory() ? !isSkipped(entry.name) : entry.isSymbolicLink() || YAML.test(entry.name);
}

export function fileFault(file: string, message: string, fix: string): Fault {
  return { file, line: null, field: '', message, fix };
}

export function unreadable(file: string, error: unknown): Fault {
  const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
  return fileFault(file, `It cannot be read: ${cause}.`, 'Check the path and its permissions.');
}
