import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '#libs/testing';
import { entrypointFault } from './entrypoint-fault';

const cwd = tempFolder();
mkdirSync(join(cwd, 'bin'));
for (const [name, text, mode] of [
  ['good.sh', '#!/bin/sh\ntrue\n', 0o755],
  ['bin/tool', '#!/bin/sh\ntrue\n', 0o755],
  ['plain.sh', '#!/bin/sh\ntrue\n', 0o644],
  ['windows.sh', '#!/bin/sh\r\ntrue\r\n', 0o755],
  ['orphan.py', '#!/no/such/python -u\n', 0o755],
  ['path.env', `PATH=${cwd}/bin\n`, 0o644],
])
  writeFileSync(join(cwd, name), text, { mode });

const faultOf = (entrypoint, keys) => entrypointFault({ runner: 'job', shell: '/bin/sh -e', cwd, entrypoint, ...keys });

it.each([
  ['./gone.sh --once', {}, `no file ${cwd}/gone.sh`, '`entrypoint`'],
  ['exec ./plain.sh', {}, 'is not executable', 'chmod +x'],
  ['./windows.sh', {}, 'Windows line ends', 'LF'],
  ['./orphan.py', {}, 'needs /no/such/python,', '#! line'],
  ['good.sh', {}, 'good.sh is not on its PATH', './good.sh'],
  ['tool | cat', {}, 'tool is not on its PATH', '`path`'],
  ['sh gone.sh', {}, `no file ${cwd}/gone.sh`, '`cwd`'],
  ['true', { cwd: join(cwd, 'gone') }, 'does not exist', '`cwd`'],
  ['true', { shell: 'no-such-shell -e' }, 'no-such-shell is not on its PATH', '`shell`'],
])('finds why %j with %j cannot start', async (entrypoint, keys, detail, fix) => {
  expect(await faultOf(entrypoint, keys)).toEqual({
    detail: expect.stringContaining(detail),
    fix: expect.stringContaining(fix),
  });
});

it('finds a user that does not exist', async () => {
  expect(await faultOf('true', { user: 'no-such-user' })).toEqual({ detail: expect.stringContaining('Create it') });
});

it.each([
  ['./good.sh gone.sh', {}],
  ['sh plain.sh', {}],
  ['sh -c true', {}],
  ['tool', { path: [join(cwd, 'bin')] }],
  ['tool', { env: { PATH: 'bin' } }],
  ['tool', { env: { PATH: '${TOOLS}' } }],
  ['tool', { env_file: join(cwd, 'path.env') }],
  ['cd bin && ./tool', {}],
  ['MODE=fast ./good.sh', {}],
  ['"$HOME/job"', {}],
  ['./job-*.sh', {}],
  ['./gone.sh || true', {}],
  ['step () { true; }; step', {}],
  ['import this', { shell: join(cwd, 'good.sh') }],
])('finds nothing wrong in %j with %j', async (entrypoint, keys) => {
  expect(await faultOf(entrypoint, keys)).toBeUndefined();
});
