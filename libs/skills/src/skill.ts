import {
  INSTALLATION,
  NO_IDS,
  Refusal,
  type NewEvent,
  type Read,
  type Skill,
  type SkillFile,
  type StreamKind,
} from '#libs/contracts';
import { isPinned, pinOf } from './pin';

/** What a version holds. */
interface SkillContent {
  /** The Markdown of `SKILL.md`, after its front matter. */
  instructions: string;
  /** By path, `SKILL.md` among them. */
  files: SkillFile[];
}

/** A checked folder, before it has a version. */
export type SkillFolder = Omit<Skill, 'version'> & SkillContent;

/** Even with each character escaped, a part fits an event. */
const PART_CHARS = 384 * 1024;

/** One version, under three ids: `name/version`, `name` for the newest, and `sha_256/hash`, which no name can be. */
const skillStream: StreamKind<Skill | null> = {
  name: 'skill',
  initial: null,
  idsOf: (event) =>
    event.type === 'skill.published'
      ? [`${event.data.name}/${event.data.version}`, event.data.name, `sha_256/${event.data.hash}`]
      : NO_IDS,
  evolve(state, event) {
    if (event.type !== 'skill.published') return state;
    const { name, version, hash, description } = event.data;
    // An import may bring older versions than this installation has.
    return state && state.version > version ? state : { name, version, hash, description };
  },
};

/** A piece of the JSON of a `SkillContent`, by `hash/part`. */
const partStream: StreamKind<{ parts: number; text: string } | null> = {
  name: 'skill-part',
  initial: null,
  idsOf: (event) => (event.type === 'skill.stored' ? [`${event.data.hash}/${event.data.part}`] : NO_IDS),
  evolve: (state, event) =>
    event.type === 'skill.stored' ? { parts: event.data.parts, text: event.data.text } : state,
};

export const SKILL_STREAMS: StreamKind<unknown>[] = [skillStream, partStream];

export function skillWithHash(read: Read, hash: string): Skill | null {
  return /^[0-9a-f]{64}$/.test(hash) ? read(skillStream, `sha_256/${hash}`) : null;
}

export function readSkill(read: Read, pin: string): Skill {
  const skill = isPinned(pin) ? read(skillStream, pin.replace('@', '/')) : null;
  if (skill) return skill;
  const [name = ''] = pin.split('@');
  const newest = read(skillStream, name);
  const next = newest ? `Its newest version is ${pinOf(newest)}.` : 'Publish it by applying "skill: ./folder".';
  throw new Refusal('not_found', `The skill ${pin} is not published. ${next}`);
}

/** A version with its instructions and files. It never changes, so a caller may keep it. */
export function readSkillContent(read: Read, pin: string): Skill & SkillContent {
  const skill = readSkill(read, pin);
  const parts = read(partStream, `${skill.hash}/0`)?.parts ?? 1;
  const texts = Array.from({ length: parts }, (_, part) => read(partStream, `${skill.hash}/${part}`)?.text);
  if (texts.includes(undefined)) throw new Error(`The files of ${pin} have no snapshot. Run \`midwatch replay\`.`);
  return { ...skill, ...(JSON.parse(texts.join('')) as SkillContent) };
}

interface Publication {
  /** The version of each folder, by its hash. */
  versions: Map<string, Skill>;
  events: NewEvent[];
}

/** Content that was published before keeps its version. Any other gets the next one of its name. */
export function publishSkills(read: Read, folders: SkillFolder[], by: string): Publication {
  const versions = new Map<string, Skill>();
  const newest = new Map<string, number>();
  const events: NewEvent[] = [];
  for (const { name, hash, description, instructions, files } of folders) {
    const known = versions.get(hash) ?? skillWithHash(read, hash);
    const skill = known ?? {
      name,
      version: (newest.get(name) ?? read(skillStream, name)?.version ?? 0) + 1,
      hash,
      description,
    };
    versions.set(hash, skill);
    if (known) continue;
    newest.set(name, skill.version);
    events.push(...store(hash, { instructions, files }));
    events.push({ type: 'skill.published', subject: INSTALLATION, data: { ...skill, by } });
  }
  return { versions, events };
}

function store(hash: string, content: SkillContent): NewEvent[] {
  // In ASCII, no cut can fall inside a character.
  const json = JSON.stringify(content).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const parts = Math.ceil(json.length / PART_CHARS);
  return Array.from({ length: parts }, (_, part) => ({
    type: 'skill.stored',
    subject: INSTALLATION,
    data: { hash, part, parts, text: json.slice(part * PART_CHARS, (part + 1) * PART_CHARS) },
  }));
}
