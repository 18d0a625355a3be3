import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '#libs/testing';
import { find, obtain } from './find';
import { natsProgram } from './programs';

function script(dir, name, body) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return join(dir, name);
}

/** A program that this machine does not have, with nats-server's rules. */
const program = (changes = {}) => ({ ...natsProgram(), name: 'broker', ...changes });
const broker = (version, dir = tempFolder()) => script(dir, 'broker', `echo broker: v${version}`);
const withApt = () => ({ PATH: join(script(tempFolder(), 'apt-get', 'exit 1'), '..'), XDG_CACHE_HOME: tempFolder() });

it('prefers the setting, then the one used before, then the PATH', async () => {
  const [chosen, usedBefore, onPath] = [broker('2.9.10'), broker('2.10.1'), broker('2.11.0')];
  const env = { PATH: join(onPath, '..'), XDG_CACHE_HOME: tempFolder() };
  expect(await find(program({ usedBefore }), { ...env, MIDWATCH_NATS_SERVER: chosen })).toEqual({
    path: chosen,
    version: '2.9.10',
  });
  expect((await find(program({ usedBefore }), env)).path).toBe(usedBefore);
  expect((await find(program({ usedBefore: '/gone/broker' }), env)).path).toBe(onPath);
});

it('passes over a version that is too old, unless the setting names it', async () => {
  const old = broker('2.9.9');
  expect(await find(program(), { PATH: join(old, '..'), XDG_CACHE_HOME: tempFolder() })).toBeUndefined();
  await expect(find(program(), { MIDWATCH_NATS_SERVER: old })).rejects.toThrow(/MIDWATCH_NATS_SERVER.*version 2\.9\.9/);
});

it('fetches one copy for callers that come together, and says so', async () => {
  const said = [];
  const context = { env: withApt(), say: (line) => said.push(line) };
  const fetch = jest.fn(async (root) => void broker('2.10.0', join(root, 'usr/sbin')));
  const found = await Promise.all(
    [1, 2, 3].map(() => obtain(program({ fetchers: [{ client: 'apt-get', fetch }] }), context)),
  );
  expect(fetch).toHaveBeenCalledTimes(1);
  expect(new Set(found.map(({ path }) => path)).size).toBe(1);
  expect(said).toEqual([expect.stringMatching('Fetching a private copy with apt-get')]);
});

it('gives the install command when no copy can be had, and keeps nothing', async () => {
  const env = withApt();
  await expect(obtain(program(), { env, say: () => undefined })).rejects.toThrow(
    /with: (sudo )?apt-get install nats-server$/,
  );
  expect(readdirSync(join(env.XDG_CACHE_HOME, 'midwatch'))).toEqual(['broker.lock']);
});
