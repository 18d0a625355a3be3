import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, startUp, tempFolder } from '#libs/testing';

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
