import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import type { Fault, SkillFile } from '#libs/contracts';
import { SKILL_FOLDER_LIMITS } from '#libs/skills';
import { fileFault, unreadable } from '../files/find-files';
import { TOO_BIG } from './check-skill';

/** Hidden files are where secrets are kept, and the others are made by tools. */
const LEFT_OUT = /^(\.|node_modules$|__pycache__$)/;

/** Reads a skill's folder, less the files whose real paths are in `withheld`. */
export async function readSkillFolder(
  folder: string,
  withheld: ReadonlySet<string>,
): Promise<{ files: SkillFile[]; faults: Fault[] }> {
  const files: SkillFile[] = [];
  const faults: Fault[] = [];
  let entries = 0;
  let bytes = 0;
  const isTooBig = (): boolean =>
    entries > SKILL_FOLDER_LIMITS.entries ||
    bytes > SKILL_FOLDER_LIMITS.bytes ||
    files.length > SKILL_FOLDER_LIMITS.files;

  /** `above` holds the real paths of the folders that lead here, the skill's own first. */
  async function visit(path: string, above: string[]): Promise<void> {
    const file = join(folder, path);
    const refuse = (message: string, fix: string): void => void faults.push(fileFault(file, message, fix));
    try {
      const [real, stats] = await Promise.all([realpath(file), stat(file)]);
      const [root] = above;
      if (above.includes(real)) {
        refuse('The link leads to a folder that holds it.', 'Remove it.');
      } else if (root !== undefined && !real.startsWith(root + sep)) {
        refuse("The link leads out of the skill's folder.", 'Copy what it leads to into the folder, or remove it.');
      } else if (
        root !== undefined &&
        relative(root, real)
          .split(sep)
          .some((name) => LEFT_OUT.test(name))
      ) {
        refuse('The link leads to a file that is left out of a skill, such as a hidden one.', 'Remove it.');
      } else if (stats.isDirectory()) {
        for (const name of (await readdir(real)).filter((name) => !LEFT_OUT.test(name)).sort()) {
          entries += 1;
          if (isTooBig()) return;
          await visit(posix.join(path, name), [...above, real]);
        }
      } else if (root === undefined) {
        refuse('It is not a folder.', 'Name the folder that holds the SKILL.md.');
      } else if (stats.isFile() && !withheld.has(real)) {
        bytes += stats.size;
        if (isTooBig()) return;
        files.push({ path, content: await readFile(real, 'base64'), ...(stats.mode & 0o100 && { executable: true }) });
      }
    } catch (error) {
      faults.push(unreadable(file, error));
    }
  }

  await visit('', []);
  return isTooBig() ? { files: [], faults: [fileFault(folder, ...TOO_BIG)] } : { files, faults };
}
