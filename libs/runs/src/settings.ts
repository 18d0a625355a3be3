import { INSTALLATION, NO_IDS, type Read, type Settings, type StreamKind } from '#libs/contracts';

export const DEFAULT_EXTERNAL_CHECK_URL = 'https://example.com/';

export const settingsStream: StreamKind<Settings> = {
  name: 'settings',
  initial: {},
  idsOf: (event) => (event.type === 'settings.saved' ? [INSTALLATION] : NO_IDS),
  evolve: (state, event) => (event.type === 'settings.saved' ? event.data.settings : state),
};

export function readSettings(read: Read): Settings {
  return read(settingsStream, INSTALLATION);
}
