import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import type { Fault, SkillFile } from '#libs/contracts';
import { SKILL_FOLDER_LIMITS, type SkillFolder } from '#libs/skills';
import { fileFault } from '../files/find-files';
import { parseSkillMd } from './skill-md';

const SKILL_MD = 'SKILL.md';

export const TOO_BIG = [
  `The skill has more than ${SKILL_FOLDER_LIMITS.files} files or ${SKILL_FOLDER_LIMITS.bytes / 2 ** 20} MiB.`,
  'Move what the model does not read out of its folder.',
] as const;

/** Checks the files of a skill, which may come from any caller of the API, and gives their normal form. */
export function checkSkill(folder: string, given: SkillFile[]): SkillFolder | Fault[] {
  const refused = (path: string, message: string, fix: string): Fault[] => [
    fileFault(join(folder, path), message, fix),
  ];
  const bytes = given.reduce((sum, { content }) => sum + Buffer.byteLength(content, 'base64'), 0);
  if (given.length > SKILL_FOLDER_LIMITS.files || bytes > SKILL_FOLDER_LIMITS.bytes) return refused('', ...TOO_BIG);
  if (!given.every(({ path }) => staysInside(path))) {
    const fix = `Keep each path within ${SKILL_FOLDER_LIMITS.pathChars} characters, with no "..", backslash or control character.`;
    return refused('', 'A file of the skill has a path that cannot be used.', fix);
  }
  const garbled = given.find(({ content }) => Buffer.from(content, 'base64').toString('base64') !== content);
  if (garbled) return refused(garbled.path, 'Its content is not base64.', 'Send it padded, with no line breaks.');
  const clash = clashIn(given.map(({ path }) => path));
  if (clash !== undefined) return refused(clash, 'The path is given twice.', 'Send each file once.');

  const main = given.find(({ path }) => path === SKILL_MD) ?? given.find(({ path }) => /^skill\.md$/i.test(path));
  if (!main) return refused('', `The folder has no ${SKILL_MD}.`, 'Write one, or name the folder that holds it.');
  const written = Buffer.from(main.content, 'base64');
  if (written.length > SKILL_FOLDER_LIMITS.instructionBytes) {
    const message = `It is larger than ${SKILL_FOLDER_LIMITS.instructionBytes / 1024} KiB.`;
    return refused(main.path, message, 'Move the details into files under references/.');
  }
  if (!isUtf8(written) || written.includes(0))
    return refused(main.path, 'It is not UTF-8 text, or holds a NUL.', 'Save it as UTF-8.');
  const text = new TextDecoder().decode(written).replace(/\r\n?/g, '\n');
  const parsed = parseSkillMd(text, join(folder, main.path), basename(folder));
  if (Array.isArray(parsed)) return parsed;

  // A checkout with other line endings, or that lists its files in another order, is the same version.
  const files = given
    .map((file): SkillFile => {
      if (file === main) return { path: SKILL_MD, content: Buffer.from(text).toString('base64') };
      return { path: file.path, content: file.content, ...(file.executable && { executable: true }) };
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return { ...parsed, files, hash: createHash('sha256').update(JSON.stringify(files)).digest('hex') };
}

function staysInside(path: string): boolean {
  if (path.length > SKILL_FOLDER_LIMITS.pathChars || !path.isWellFormed() || /[\\\p{Cc}]/u.test(path)) return false;
  return path.split('/').every((part) => !['', '.', '..'].includes(part));
}

/** A path that is there twice, or both as a file and as a folder. */
function clashIn(paths: string[]): string | undefined {
  const sorted = paths.map((path) => `${path}/`).sort();
  return sorted.find((path, index) => sorted[index + 1]?.startsWith(path))?.slice(0, -1);
}
