import { dirname, isAbsolute, resolve } from 'node:path';
import {
  type Fault,
  LIMITS,
  type MonitorDefinition,
  nestsDeeperThan,
  type RunnerDefinition,
  type Settings,
} from '#libs/contracts';
import { isMap, keyMeant, Place, type Section } from '#libs/file-keys';
import { checkRunbook } from './check-runbook';
import { checkMonitor, MonitorKeys } from './monitor';
import { NAME_KEYS, RunbookKeys } from './runbook';
import { checkSettings, SettingsKeys } from './settings';

type Sound =
  | { kind: 'runner'; definition: RunnerDefinition }
  | { kind: 'monitor'; definition: MonitorDefinition }
  | { kind: 'settings'; settings: Settings };
type Checked = Sound | { kind: 'faulty'; faults: Fault[] };

export const TOO_DEEP = [`The document nests deeper than ${LIMITS.nesting} levels.`, 'Flatten it.'] as const;
export const TOO_LARGE = [
  `The document is larger than ${LIMITS.documentBytes / 1024} KiB.`,
  'Move a long script into a file of its own, and many variables into an env_file.',
] as const;

/** Checks a runbook, a monitor or the settings, and gives its normal form. It reads no file, so its faults have no line. */
export function checkDocument(body: unknown, file: string | undefined): Checked {
  const place = new Place(file ?? null, folderOf(body, file));
  const checked = checkBody(body, place);
  // Defaults and absolute paths make it longer, and the normal form must be a valid document too.
  if (checked && isTooLarge(checked.kind === 'settings' ? checked.settings : checked.definition))
    place.refuse(...TOO_LARGE);
  return checked && place.faults.length === 0 ? checked : { kind: 'faulty', faults: place.faults };
}

export function isTooLarge(body: object): boolean {
  return Buffer.byteLength(JSON.stringify(body)) > LIMITS.documentBytes;
}

function checkBody(body: unknown, place: Place): Sound | undefined {
  if (place.file !== null && !(isAbsolute(place.file) && isPlainText(place.file))) {
    place.refuse("The document's file is not an absolute path.", 'Send the absolute path, or no file.');
  } else if (!isMap(body)) {
    place.refuse('The document is not a map of keys.', 'Write "key: value" lines, with "---" between two runbooks.');
  } else if (nestsDeeperThan(body, LIMITS.nesting)) {
    place.refuse(...TOO_DEEP);
  } else if (isTooLarge(body)) {
    place.refuse(...TOO_LARGE);
  } else if (NAME_KEYS.some((key) => key in body)) {
    return { kind: 'runner', definition: checkRunbook(body, place) };
  } else if ('monitor' in body || seemsAMonitor(body)) {
    return { kind: 'monitor', definition: checkMonitor(body, place) };
  } else if (keysKnownTo(RunbookKeys, body) > keysKnownTo(SettingsKeys, body)) {
    return { kind: 'runner', definition: checkRunbook(body, place) };
  } else {
    return { kind: 'settings', settings: checkSettings(body, place) };
  }
  return undefined;
}

function seemsAMonitor(body: object): boolean {
  return keysKnownTo(MonitorKeys, body) > Math.max(keysKnownTo(RunbookKeys, body), keysKnownTo(SettingsKeys, body));
}

function isPlainText(text: string): boolean {
  return text.isWellFormed() && !/\p{Cc}/u.test(text);
}

function keysKnownTo(section: Section, body: object): number {
  return Object.keys(body).filter((key) => keyMeant(section, key) !== undefined).length;
}

/** Relative paths start at the file or, with no file, at an absolute `cwd`. */
function folderOf(body: unknown, file: string | undefined): string | undefined {
  const start = file === undefined ? isMap(body) && body.cwd : dirname(file);
  return typeof start === 'string' && isAbsolute(start) ? resolve(start) : undefined;
}
