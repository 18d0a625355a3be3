import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { eventually, midwatch, startReceiver, startUp, tempFolder } from '#libs/testing';

const ROOT = join(__dirname, '../../..');
const { username } = userInfo();
let up;
let receiver;

beforeAll(async () => {
  [up, receiver] = await Promise.all([startUp(), startReceiver()]);
});
afterAll(() => Promise.all([up?.stop(), receiver?.stop()]));

/** The page's examples in order: files to write, and commands with some of the lines that they print. */
function stepsOf(page) {
  const blocks = [...page.matchAll(/(?<=^(.*)\n\n)```(\w+)\n([^]*?)^```$/gm)];
  expect(blocks).toHaveLength(page.match(/^```/gm).length / 2);
  return blocks.flatMap(([, lead, language, text]) => {
    if (language !== 'console') return [{ file: /^`(.+?)`.*:$/.exec(lead)[1], text }];
    const commands = text.split(/^\$ /m).slice(1);
    return commands.map((part) => part.trim().split('\n')).map(([command, ...lines]) => ({ command, lines }));
  });
}

const asPattern = (line) => new RegExp(`^${line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*')}$`, 'm');

it.concurrent(
  'does what docs/from-cron.md says',
  async () => {
    const [cwd, bin] = [tempFolder(), tempFolder()];
    const launcher = `#!/bin/sh\nexec '${process.execPath}' '${ROOT}/dist/apps/cli/src/main.js' "$@"\n`;
    writeFileSync(join(bin, 'midwatch'), launcher, { mode: 0o755 });
    writeFileSync(join(cwd, 'hook-secret.txt'), receiver.secret);
    const env = { PATH: `${bin}:${process.env.PATH}`, MIDWATCH_DATA: up.data };
    const page = readFileSync(join(ROOT, 'docs/from-cron.md'), 'utf8')
      .replaceAll('/srv/orders', cwd)
      .replaceAll('https://example.org/hooks/page', receiver.url)
      // No slot may come while the test runs.
      .replaceAll('30 2 * * *', `30 ${(new Date().getUTCHours() + 12) % 24} * * *`);

    for (const { file, text, command, lines } of stepsOf(page)) {
      if (file) {
        mkdirSync(dirname(join(cwd, file)), { recursive: true });
        writeFileSync(join(cwd, file), text);
      } else {
        const { stdout } = await promisify(execFile)('/bin/sh', ['-c', command], { cwd, env });
        for (const line of lines) expect(stdout).toMatch(asPattern(line));
      }
    }

    const [exported] = readdirSync(join(cwd, 'out'));
    expect(exported).toMatch(/^\d{4}-\d\d-\d\d\.csv$/);
    expect(readFileSync(join(cwd, 'out', exported), 'utf8')).toBe('1001,paid\n1003,paid\n');
    const paged = () =>
      receiver.deliveries.filter(({ body }) => body.kind === 'page').map(({ body }) => body.incident?.class);
    await eventually(() => expect(paged()).toEqual(expect.arrayContaining(['kill_switch', 'state'])));

    // The promise of a page after 26 hours with no file, in a second.
    rmSync(join(cwd, 'out'), { recursive: true });
    const runbook = join(cwd, 'runbooks/export-orders.yaml');
    writeFileSync(runbook, readFileSync(runbook, 'utf8').replace('window: 26h', 'window: 1s'));
    await up.cli('apply', runbook);
    await eventually(async () => expect((await up.cli('check', 'export-orders')).code).toBe(5));
    await eventually(() => expect(paged()).toContain('productivity'));
  },
  300_000,
);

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
  const { code, stderr } = await midwatch(['init', '--crontab', '-', 'jobs'], { cwd, stdin });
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
