import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, midwatch, startUp, tempFolder } from '#libs/testing';

let up;

beforeAll(async () => (up = await startUp({ args: ['--pool', 'gpu'] })));
afterAll(() => up?.stop());

const warnings = async () => (await up.client.status()).warnings.join('\n');

function folderWith(text) {
  const dir = tempFolder();
  writeFileSync(join(dir, 'midwatch.yaml'), text);
  return dir;
}

it("keeps one folder's channel when another is applied, and warns while its secret is not set", async () => {
  const channel = (name) => `channels: { ${name}: { type: webhook, url: 'http://127.0.0.1:9/', secret: '\${HOOK}' } }`;
  for (const name of ['first', 'second'])
    expect(await up.cli('apply', folderWith(channel(name)))).toMatchObject({ code: 0 });
  expect(Object.keys((await up.api('GET', '/api/v1/settings')).body.channels)).toEqual(['first', 'second']);
  expect(await warnings()).toContain('channel first: ${HOOK} does not resolve');
});

it('serves the pools that it was given, and warns of another', async () => {
  await up.client.save(
    { runner: 'train', builtin: 'noop', pool: 'gpu' },
    { runner: 'stray', builtin: 'noop', pool: 'tpu' },
  );
  expect(await up.client.finish('train')).toMatchObject({ status: 'succeeded' });
  await eventually(async () => expect((await warnings()).match(/the pool \w+/g)).toEqual(['the pool tpu']));
});

it("has `doctor` find a first set-up's mistakes, each with its next step", async () => {
  const folder = folderWith(`
runner: lost
entrypoint: ./lost.sh
env: { KEY: '\${LOST_KEY}' }
---
external_check_url: ${up.url}/health
---
monitor: site
http: { url: '${up.url}/health' }
production: false
`);
  expect(await up.cli('apply', folder)).toMatchObject({ code: 0 });
  const { code, stdout } = await up.cli('doctor');
  expect(code).toBe(1);
  for (const line of [
    /^warning {2}entrypoint: lost: there is no file .*lost\.sh\.\n +fix: Correct `entrypoint`/m,
    /^warning {2}secrets: lost: .*`midwatch secrets set LOST_KEY`/m,
    /^warning {2}pages: .*only the local outbox\. Define a channel/m,
    /^warning {2}public_url: .*\n +fix: Set public_url/m,
    /^warning {2}monitors: .*site lacks independent evidence.*\n +fix: .*`midwatch probers add/m,
    /^error {4}pool tpu: .*\n +fix: Add --pool tpu/m,
    /^\d+ errors?, \d+ warnings\.\n$/m,
  ])
    expect(stdout).toMatch(line);
  expect(stdout.match(/^\w+ +disk: /gm)).toHaveLength(1);
});

it("says that a monitor's name is no runner's", async () => {
  for (const command of ['run', 'logs', 'kill', 'next'])
    expect(await up.cli(command, 'site')).toMatchObject({ code: 1, stderr: expect.stringContaining('is a monitor') });
});

it('does not call a runner healthy whose last run failed', async () => {
  await up.client.finish('lost');
  expect(await up.cli('check', 'lost')).toMatchObject({ code: 0, stdout: expect.stringContaining('did not succeed') });
});

it('has `doctor` find edits that were not applied', async () => {
  const folder = folderWith('runner: edited\nbuiltin: noop\n');
  const ofFiles = async () => (await up.cli('doctor', '--json')).json.find(({ check }) => check === 'files');
  await up.cli('apply', folder);
  expect(await ofFiles()).toMatchObject({ level: 'ok' });

  const { file } = await up.client.runner('edited');
  writeFileSync(file, 'runner: edited\nbuiltin: noop\ntitle: New\n---\nowner_email: ops@example.org\n');
  expect((await ofFiles()).detail).toBe('The files of the settings, edited differ from what was applied.');
  writeFileSync(file, 'runner: edited\nbuiltin: nope\n');
  expect((await ofFiles()).detail).toContain(`${file}:2 could not be applied`);
});

it('has `doctor` find a token that stands in the way of the local one', async () => {
  const { json } = await midwatch(['doctor', '--json', '--data', up.data], { env: { MIDWATCH_TOKEN: 'stale' } });
  expect(json.at(-1)).toMatchObject({ check: 'token', level: 'error', fix: expect.stringContaining('Unset') });
});
