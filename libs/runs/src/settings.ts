import { isDeepStrictEqual } from 'node:util';
import {
  INSTALLATION,
  NO_IDS,
  type Fact,
  type NewEvent,
  type Read,
  type Settings,
  type StreamKind,
} from '#libs/contracts';

export const DEFAULT_EXTERNAL_CHECK_URL = 'https://example.com/';

/** The settings whose entries have names of their own, and may come from different files. */
const NAMED = ['channels', 'rotations'];

/** The file that each entry came from. An entry is a key, or one of `channels/NAME` and `rotations/NAME`. */
export type Origins = Record<string, string>;

interface SaveSettings {
  settings: Settings;
  origins: Origins;
  /** The files that `settings` speaks for in full. What they used to set, and no longer do, is removed. */
  files: string[];
  by: string;
}

/** Another installation's settings are history here. */
const idsOf = (event: Fact): readonly string[] =>
  event.type === 'settings.saved' && !event.imported ? [INSTALLATION] : NO_IDS;

export const settingsStream: StreamKind<Settings> = {
  name: 'settings',
  initial: {},
  idsOf,
  evolve: (state, event) => (event.type === 'settings.saved' ? event.data.settings : state),
};

export const originsStream: StreamKind<Origins> = {
  name: 'origins',
  initial: {},
  idsOf,
  evolve: (state, event) => (event.type === 'settings.saved' ? (event.data.origins ?? {}) : state),
};

export function readSettings(read: Read): Settings {
  return read(settingsStream, INSTALLATION);
}

export function entriesOf(settings: Settings): [entry: string, value: unknown][] {
  return Object.entries(settings).flatMap(([key, value]: [string, unknown]): [string, unknown][] =>
    NAMED.includes(key)
      ? Object.entries(value as object).map(([name, inner]) => [`${key}/${name}`, inner])
      : [[key, value]],
  );
}

function settingsOf(entries: Iterable<[string, unknown]>): Settings {
  const settings: Record<string, unknown> = {};
  for (const [entry, value] of entries) {
    const key = entry.split('/', 1)[0] as string;
    settings[key] = key === entry ? value : { ...(settings[key] as object), [entry.slice(key.length + 1)]: value };
  }
  return settings;
}

/** One team's file must not take away another's channel, so what other files set is kept. */
export function saveSettings(read: Read, command: SaveSettings): NewEvent[] {
  const before = { settings: readSettings(read), origins: read(originsStream, INSTALLATION) };
  const given = new Map(entriesOf(command.settings));
  const stays = (entry: string): boolean => !command.files.some((file) => file === before.origins[entry]);
  const kept = entriesOf(before.settings).filter(([entry]) => given.has(entry) || stays(entry));
  const settings = settingsOf(new Map([...kept, ...given]));
  const others = Object.entries(before.origins).filter(([entry]) => !given.has(entry) && stays(entry));
  const origins = { ...Object.fromEntries(others), ...command.origins };
  if (isDeepStrictEqual(before, { settings, origins })) return [];
  return [{ type: 'settings.saved', subject: INSTALLATION, data: { settings, origins, by: command.by } }];
}

export function setExternalCheck(read: Read, { url, by }: { url: string; by: string }): NewEvent[] {
  return saveSettings(read, { settings: { external_check_url: url }, origins: {}, files: [], by });
}
