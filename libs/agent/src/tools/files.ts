import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { AGENT_LIMITS, cut, type SkillFile } from '#libs/contracts';
import { Declined } from '../failure';
import { objectOf, type Tool } from './tool';

/** Leaves room for the line that says how to read on. */
const PAGE_CHARS = AGENT_LIMITS.resultChars - 1000;
const LIST_CHARS = 8000;

/** Paths are looked up in the frozen version, and never on a disk. */
export function findFile(files: SkillFile[], path: string): SkillFile | undefined {
  const wanted = posix.normalize(path);
  return files.find((file) => file.path === wanted);
}

export function listOf(files: SkillFile[]): string {
  return cut(files.map(({ path }) => path).join(', '), LIST_CHARS);
}

export function fileTool(files: SkillFile[]): Tool<{ path: string; offset?: number }> {
  return {
    name: 'read_file',
    description: `Reads a text file of this skill. Its files: ${listOf(files)}`,
    schema: objectOf(
      { path: { type: 'string' }, offset: { type: 'integer', minimum: 0, description: 'Characters to skip.' } },
      ['path'],
    ),
    run({ path, offset = 0 }) {
      const file = findFile(files, path);
      if (!file) throw new Declined(`${cut(path, 200)} is not a file of this skill. Its files: ${listOf(files)}`);
      const bytes = Buffer.from(file.content, 'base64');
      if (!isUtf8(bytes)) throw new Declined(`${file.path} is not UTF-8 text.`);
      const text = new TextDecoder().decode(bytes);
      const end = offset + PAGE_CHARS;
      return text.slice(offset, end) + (end < text.length ? `\n[There is more: read on with offset ${end}.]` : '');
    },
  };
}
