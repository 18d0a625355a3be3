import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { midwatch, startUp, tempFolder } from '#libs/testing';

const { username } = userInfo();
let up;

beforeAll(async () => {
  up = await startUp();
});
afterAll(() => up?.stop());

it.concurrent('runs the jobs of a system crontab as cron does', async () => {
  const [cwd, home] = [tempFolder(), tempFolder()];
  const crontab = [
    `HOME=${home}`,
    'GREETING = " hi ${USER} "',
    'MAILTO=""',
    `09,39\t03\t29 2 */7\t${username}\techo "$0 $PWD $PATH $LOGNAME [$GREETING] \${dir:-default} 5\\%"; cat%one%two`,
    'SHELL=/bin/bash',
    'PATH=/bin:/usr/bin:/opt/bin',
    `0 0 29 2 * ${username} echo "$0 $PATH"; false | true`,
    `@reboot ${username} /srv/start`,
  ];
  mkdirSync(join(cwd, 'cron.d'));
  writeFileSync(join(cwd, 'cron.d/jobs'), `\uFEFF${crontab.join('\r\n')}`);
  const init = () => midwatch(['init', '--crontab', 'cron.d/jobs', '--json'], { cwd, env: { TZ: 'Asia/Tokyo' } });
  const files = ['echo.yaml', 'echo-2.yaml'];
  expect(await init()).toMatchObject({ code: 0, json: { written: files, not_carried_over: [{ line: 8 }] } });
  expect((await init()).json).toMatchObject({ written: [], kept: files });
  expect(statSync(join(cwd, 'echo.yaml')).mode & 0o077).toBe(0);

  expect((await up.cli('apply', cwd)).code).toBe(0);
  expect(await up.client.runner('echo')).toMatchObject({ timezone: 'Asia/Tokyo' });
  expect(await up.cli('run', 'echo', '--wait')).toMatchObject({
    code: 0,
    stderr: `/bin/sh ${home} /usr/bin:/bin ${username} [ hi \${USER} ] default 5%\none\ntwo\n`,
  });
  expect(await up.cli('run', 'echo-2', '--wait')).toMatchObject({
    code: 0,
    stderr: '/bin/bash /bin:/usr/bin:/opt/bin\n',
  });
});

it.concurrent('writes the sound jobs from stdin, and exits 65 for a faulty one', async () => {
  const cwd = tempFolder();
  const stdin = '@daily /srv/good\n61 * * * * /srv/bad\n';
  const { code, stdout, stderr } = await midwatch(['init', '--crontab', '-', 'jobs'], { cwd, stdin });
  expect(stdout).toContain('Next: `midwatch apply jobs`, or `midwatch up jobs` if');
  expect({ code, stderr }).toEqual({ code: 65, stderr: expect.stringMatching(/Line 2 .*\n.*no minute "61"/) });
  expect((await midwatch(['validate', 'jobs', '--json'], { cwd })).json.runners).toEqual(['good']);
});

it.each([
  ['no jobs', 65, '# empty\n'],
  ['UTF-8', 65, Buffer.from('@daily /srv/a\n', 'utf16le')],
  ['256 KiB', 65, '#'.repeat(300_000)],
  ['--system', 64, '@daily no-such-word /srv/a\n'],
])('writes nothing, and says "%s"', async (message, code, stdin) => {
  const cwd = tempFolder();
  const result = await midwatch(['init', '--crontab', '-', 'jobs'], { cwd, stdin });
  expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(existsSync(join(cwd, 'jobs'))).toBe(false);
});
