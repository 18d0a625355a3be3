import { Scenario } from '#libs/testing';
import { RUN_STREAMS, entriesOf, readSettings, saveSettings } from '.';

const hook = (url) => ({ type: 'webhook', url, secret: '${SECRET}' });
let log;

function applyFile(file, settings) {
  const origins = Object.fromEntries(entriesOf(settings).map(([entry]) => [entry, file]));
  return log.when(saveSettings, { settings, origins, files: [file], by: 'owner' });
}

beforeEach(() => {
  log = new Scenario(RUN_STREAMS, 0);
  applyFile('/a.yaml', { owner_email: 'ops@example.org', channels: { 'a/page': hook('a') } });
  applyFile('/b.yaml', { channels: { b: hook('b') } });
});

it('keeps what other files set', () => {
  expect(readSettings(log.read)).toEqual({
    owner_email: 'ops@example.org',
    channels: { 'a/page': hook('a'), b: hook('b') },
  });
  expect(applyFile('/b.yaml', { channels: { b: hook('b') } })).toEqual([]);
});

it('removes what a file no longer sets', () => {
  applyFile('/a.yaml', {});
  expect(readSettings(log.read)).toEqual({ channels: { b: hook('b') } });
});

it('lets an entry move to another file', () => {
  applyFile('/c.yaml', { channels: { b: hook('c') } });
  applyFile('/b.yaml', {});
  expect(readSettings(log.read).channels.b).toEqual(hook('c'));
});
