// Tells Midwatch's files from the other YAML in a folder. In doubt a file is ours: a runbook that is passed over
// never runs, while a stranger that is taken for one only draws a fault.
import { isMap, keyMeant, keysOf, meant } from '#libs/file-keys';
import { RunbookKeys } from '../runbook';
import { SettingsKeys } from '../settings';

const NAMES = ['runner', 'agent', 'monitor'];
const WORK = ['entrypoint', 'builtin'];
const OURS_ALONE = ['max_runtime_seconds', 'retry_lost', 'time_bounded', 'owner_email', 'external_check_url'];
/** `rules` is no slip for `roles`. */
const NEAR_COMMON_WORDS = ['roles', 'prices'];
const OUR_FILE = /(^|[/.])(midwatch|runbook)\.ya?ml$/i;
const KEY_LINE = /^(?<indent>[ \t]*)\{? ?["']?(?<key>[\w-]+)["']?[ \t]*[:=][ \t]*(?<value>.*)(?<list>\n\s*-\s)?/gm;

export function hasOurName(file: string): boolean {
  return OUR_FILE.test(file);
}

/** Whether a parsed document is a runbook or the settings, however faulty. */
export function isOurs(body: unknown): boolean {
  if (Array.isArray(body)) return body.some(isNamedWork);
  if (!isMap(body)) return false;
  const entries = Object.entries(body);
  if (entries.some(([key, value]) => (NAMES.includes(key) && isName(value)) || meant(key, OURS_ALONE))) return true;
  if (isNamedWork(body)) return true;
  // Others use these keys too (`entrypoint` in App Engine, `channels` in AsyncAPI), but among many of their own.
  const known = entries.filter(([key]) => isKnown(key));
  return known.length * 2 > entries.length && known.some(([key, value]) => isTelling(key, value));
}

/** The same for a text that cannot be parsed, judged by the keys that start its least indented lines. */
export function seemsOurs(text: string): boolean {
  // What is left is the same in any encoding.
  const ascii = text.replaceAll('\r', '\n').replace(/[^\t\n -~]/g, '');
  const lines = [...ascii.replace(/\n\s*\n/g, '\n').matchAll(KEY_LINE)].map(({ groups = {} }) => groups);
  const outermost = lines.filter(({ indent = '' }) => indent.length <= (lines[0]?.indent?.length ?? 0));
  const sketch = outermost.map(({ key, value = '', list }) => {
    const isScalar = /^[^#{[]/.test(value);
    return [key, isScalar ? value : list || value.startsWith('[') ? [] : {}];
  });
  return isOurs(Object.fromEntries(sketch));
}

function isName(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'number';
}

function isKnown(key: string): boolean {
  return (meant(key, NAMES) ?? keyMeant(RunbookKeys, key) ?? keyMeant(SettingsKeys, key)) !== undefined;
}

function hasKeyLike(body: unknown, choices: string[]): boolean {
  return isMap(body) && Object.keys(body).some((key) => meant(key, choices));
}

function isNamedWork(body: unknown): boolean {
  return hasKeyLike(body, NAMES) && hasKeyLike(body, WORK);
}

function isTelling(key: string, value: unknown): boolean {
  if (meant(key, [...WORK, 'schedule'])) return isName(value);
  const setting = meant(key, keysOf(SettingsKeys));
  if (setting) return !Array.isArray(value) && (setting === key || !NEAR_COMMON_WORDS.includes(setting));
  if (!meant(key, NAMES)) return false;
  // Runbooks are sometimes nested by mistake, under `runner:` or `runners:`.
  const inner = typeof value === 'object' && value !== null ? [value, ...(Object.values(value) as unknown[])] : [];
  return isName(value) || value === null || inner.some((body) => hasKeyLike(body, WORK));
}
