// A SKILL.md: YAML front matter, then Markdown. Keys that Midwatch has no use for are left alone, as other tools add their own.
import { parseDocument } from 'yaml';
import type { Fault } from '#libs/contracts';
import { isMap } from '#libs/file-keys';
import { SKILL_FOLDER_LIMITS } from '#libs/skills';
import { parseYaml } from '../files/parse-yaml';

interface SkillMd {
  name: string;
  description: string;
  instructions: string;
}

const SKILL_NAME = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/;
const DESCRIPTION_CHARS = 1024;
const COMPATIBILITY_CHARS = 500;
const TEXT_ENTRY = /^([\w-]+):[ \t]+([^\s|>].*(?:\n(?:[ \t]*\n)*[ \t]+\S.*)*)/gm;
const DESCRIPTION = /^description:([ \t]*\n?[ \t]+)([^\s|>'"].*(?:\n(?:[ \t]*\n)*[ \t]+\S.*)*)/m;
const ADD_FRONT_MATTER = 'Start the file with a line of ---, then "name:" and "description:", then another ---.';

const isFence = (line: string): boolean => line.trimEnd() === '---';

/** `text` has no BOM, and its lines end in \n. */
export function parseSkillMd(text: string, file: string, folderName: string): SkillMd | Fault[] {
  const refused = (line: number, message: string, fix: string): Fault[] => [{ file, line, field: '', message, fix }];
  const lines = text.split('\n');
  const start = lines.findIndex((line) => line.trim() !== '');
  if (!isFence(lines[start] ?? '')) return refused(1, 'It has no front matter.', ADD_FRONT_MATTER);
  const end = lines.findIndex((line, index) => index > start && isFence(line));
  if (end === -1) return refused(start + 1, 'The front matter is not closed.', 'End it with a line of ---.');
  const frontMatter = lines.slice(0, end).join('\n');
  if (frontMatter.length > SKILL_FOLDER_LIMITS.frontMatterChars) {
    const message = `The front matter is longer than ${SKILL_FOLDER_LIMITS.frontMatterChars} characters.`;
    return refused(start + 1, message, 'Move the rest below it.');
  }

  // People write prose after a key, colons and all. In a description, a # starts no comment either.
  const yaml = frontMatter
    .replace(/^([\w-]+):\u00A0/gm, '$1: ')
    .replace(DESCRIPTION, (_, gap: string, prose: string) => `description:${gap}${quoted(prose)}`)
    .replace(TEXT_ENTRY, (entry, key: string, value: string) => (isYaml(entry) ? entry : `${key}: ${quoted(value)}`));
  const { sources, faults } = parseYaml(`${yaml}\n`, file);
  if (faults.length > 0) return faults;
  const [source] = sources;
  if (!isMap(source?.body)) return refused(start + 1, 'The front matter is not a map of keys.', ADD_FRONT_MATTER);
  const { body } = source;
  const refuse = (field: string, message: string, fix: string): void =>
    void faults.push({ file, line: source.lineOf?.(field) ?? null, field, message, fix });

  const [name, description] = [textOf(body.name), textOf(body.description)];
  if (!SKILL_NAME.test(name)) {
    const message = name === '' ? 'It is missing.' : "It is not a skill's name.";
    refuse('name', message, "Give the folder's name: 1 to 64 of a-z and 0-9, with single hyphens between words.");
  } else if (name !== folderName) {
    refuse('name', 'It is not the name of its folder.', 'Rename one of the two.');
  }
  if (description === '') {
    refuse('description', 'It is missing, or is not text.', 'Say what the skill does, and when it is of use.');
  } else if ([...description].length > DESCRIPTION_CHARS) {
    refuse('description', `It is longer than ${DESCRIPTION_CHARS} characters.`, 'Move the rest into the Markdown.');
  }
  if ([...textOf(body.compatibility)].length > COMPATIBILITY_CHARS) {
    refuse('compatibility', `It is longer than ${COMPATIBILITY_CHARS} characters.`, 'Shorten it.');
  }
  const instructions = lines.slice(end + 1).join('\n');
  return faults.length > 0 ? faults : { name, description, instructions: instructions.trim() };
}

function isYaml(entry: string): boolean {
  return parseDocument(entry, { logLevel: 'silent', prettyErrors: false }).errors.length === 0;
}

/** Its lines keep their numbers. */
function quoted(prose: string): string {
  return `'${prose.trim().replaceAll("'", "''")}'`;
}

function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}
