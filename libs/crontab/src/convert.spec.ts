import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import { Refusal } from '#libs/contracts';
import { checkDocument, loadPaths } from '#libs/manifest';
import { slipsOf, tempFolder } from '#libs/testing';
import { convertCrontab, ownerByPath } from '.';

const HOMES = { ada: '/home/ada', root: '/root', backup: '/var/backups', nobody: '/nonexistent' };
const machine = {
  timezone: 'America/New_York',
  user: 'ada',
  homeOf: (user) => HOMES[user],
  hasFolder: (path) => path !== '/nonexistent',
  hasProgram: (name) => name === 'node',
};
const SYSTEM = { system: true };
const ADA = { system: false, user: 'ada' };

function convert(text, owner = undefined, files = {}, runners = []) {
  return convertCrontab(text, owner, { runners, textOf: (name) => files[name] }, machine);
}
const bodies = (text, owner = undefined) => convert(text, owner).runbooks.map((runbook) => parse(runbook.text));

/** What the one job prints, once its runbook has been through the loader. */
async function output(crontab) {
  const file = join(tempFolder(), 'job.yaml');
  writeFileSync(file, convert(crontab, ADA).runbooks[0].text);
  const { faults, documents } = await loadPaths([file]);
  expect(faults).toEqual([]);
  const { shell, entrypoint, env } = documents[0].body;
  expect(JSON.stringify(env)).not.toMatch(/\$\{\w+\}/);
  return execFileSync(shell, ['-c', entrypoint], { env, input: '', encoding: 'utf8' });
}

it("keeps cron's shell, folder, path, zone, overlap and lack of limits", () => {
  expect(bodies('09,39 *\t* * 7\t/opt/sync.sh  --all')).toEqual([
    {
      runner: 'sync',
      entrypoint: '/opt/sync.sh  --all',
      schedule: '09,39 * * * 7',
      timezone: 'America/New_York',
      user: 'ada',
      shell: '/bin/sh',
      cwd: '/home/ada',
      env: { SHELL: '/bin/sh', PATH: '/usr/bin:/bin', LOGNAME: 'ada' },
      max_runtime_seconds: '366d',
      overlap: 'allow',
      catch_up: 'none',
    },
  ]);
});

it('applies a variable to the lines below it only', () => {
  const text =
    '@daily a\nSHELL=/bin/bash\nCRON_TZ="Asia/Tokyo"\nHOME=/srv\nPATH = /opt/bin\n@daily b\nCRON_TZ=\n@daily c';
  expect(bodies(text)).toMatchObject([
    { shell: '/bin/sh', timezone: 'America/New_York', cwd: '/home/ada' },
    { shell: '/bin/bash', timezone: 'Asia/Tokyo', cwd: '/srv', env: { PATH: '/opt/bin', HOME: '/srv' } },
    { timezone: 'America/New_York' },
  ]);
});

// The expected output is that of Debian's cron 3.0pl1-162 for the same lines.
it.each([
  ['', String.raw`printf '\%s\n' 100\%`, '100%\n'],
  ['', 'cat%one%%two \\% $HOME `x` \\n', 'one\n\ntwo % $HOME `x` \\n\n'],
  ['', 'cat%one%', 'one\n'],
  ['', 'cat%', ''],
  ['', 'cat; echo end # why%INPUT%INPUT_', 'INPUT\nINPUT_\nend\n'],
  ['', String.raw`printf '\%s\n' 'a\\b' 'c\d'`, 'a\\b\nc\\d\n'],
  ['', String.raw`cat%a\\%b`, 'a\\%b\n'],
  ['', 'echo ${dir:-default} a=b', 'default a=b\n'],
  ['', 'false | true && echo no pipefail', 'no pipefail\n'],
  ['A = " x"', 'echo "[$A]"', '[ x]\n'],
  ['A=007 # 50%  ', 'echo "[$A]"', '[007 # 50%]\n'],
  ["A=''", 'echo "[${A-unset}]"', '[]\n'],
  ["A=${HOME}/it's $B", 'printenv A', "${HOME}/it's $B\n"],
  ['LOGNAME=other', 'echo $LOGNAME', 'ada\n'],
])('with %j, runs %j as cron does', async (variable, command, expected) => {
  expect(await output(`${variable}\n* * * * * ${command}\n`)).toBe(expected);
});

it('hands any value and any input to the command unchanged', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a #:\'"$`{}!*-é\t', '${X}', 'INPUT') });
  const property = fc.asyncProperty(text, text, async (value, input) => {
    expect(await output(`A=<${value}>\n@daily printenv A; cat%${input}.`)).toBe(`<${value}>\n${input}.\n`);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

it('makes a valid runbook of each job of any crontab, or says why it does not', () => {
  const crontabs = slipsOf(
    [
      'A="b c"\n# Nightly\n0 3 * * 1-5 cd /srv && ./sync%yes\n@daily root /opt/x',
      'CRON_TZ=UTC\nHOME=/a\n@reboot x\n* * * * * y',
    ],
    [...'\n\t *%\\"#=@:/\u0085\u2028\x1b', '${X}', 'SHELL=', '__proto__=1\n'],
  );
  const holds = fc.property(crontabs, fc.constantFrom(ADA, SYSTEM, undefined), (text, owner) => {
    let converted;
    try {
      converted = convert(text, owner);
    } catch (error) {
      return void expect(error).toBeInstanceOf(Refusal);
    }
    const { runbooks, leftOut } = converted;
    const lines = text.split(/[\r\n]/).map((line) => line.trim());
    const jobs = lines.filter((line) => /^[^#]/.test(line) && !/^("?)[^\s="'*@\d][^\s="']*\1\s*=/.test(line));
    expect(runbooks.length + leftOut.length).toBe(jobs.length);
    for (const runbook of runbooks) expect(checkDocument(parse(runbook.text), '/a.yaml').faults).toBeUndefined();
  });
  fc.assert(holds, { seed: 1, numRuns: 200 });
});

it.each(['\r\n', '\r', ' \t\n  '])('reads lines that end in %j as clean ones', (end) => {
  const lines = ['A="b"', '# Nightly', '0 3 * * * sync-all --now', ''];
  expect(convert(lines.join(end))).toEqual(convert(lines.join('\n')));
});

it('takes a title from the comment above, but not from a legend or a disabled job', () => {
  const text =
    '# Edit this file\n# m h  dom mon dow command\n@daily a\n#0 1 * * * old\n## Sync the\n# ledger\n@daily b\n# Far\n\n@daily c';
  expect(bodies(text).map(({ title }) => title)).toEqual([undefined, 'Sync the ledger', undefined]);
});

it.each([
  ['cd /srv && .venv/bin/python3 -m ledger.sync >> log 2>&1', 'ledger-sync'],
  ['test -x /usr/sbin/anacron || { cd / && run-parts --report /etc/cron.daily; }', 'cron-daily'],
  ['[ -x /usr/lib/php/sessionclean ] && if [ ! -d /run/x ]; then /usr/lib/php/sessionclean; fi', 'sessionclean'],
  ['MODE=1 nice -n 19 flock -n /tmp/a.lock timeout 2h ~/bin/Backup_DB.sh', 'backup-db'],
  ['midwatch digest', 'midwatch-job'],
  ['/opt/同期', 'job'],
  ['notify%Good morning', 'notify'],
])('names %j', (command, name) => {
  expect(bodies(`@daily ${command}`, ADA)[0].runner).toBe(name);
});

it('takes no name twice, and knows a line that it converted before', () => {
  const text = '@daily sync-all\n@hourly sync-all';
  const first = convert(text, ADA, { 'sync-all': 'mine' }, ['sync-all-2']).runbooks;
  expect(first.map(({ name }) => name)).toEqual(['sync-all-3', 'sync-all-4']);
  const files = { 'sync-all': 'mine', 'sync-all-3': `${first[0].text}owner: me\n`, 'sync-all-4': first[1].text };
  expect(convert(text, ADA, files, ['sync-all-2']).runbooks).toEqual(first.map(({ name }) => ({ name, text: null })));
});

it('lists each line that it leaves out, and converts the others', () => {
  const text =
    '@reboot a\n5/15 * * * * b\n* * * c\n@daily d\nCRON_TZ=Mars/Base\n@daily e\nCRON_TZ=\nSHELL=/bin/csh\n@daily f%g';
  const { runbooks, leftOut } = convert(text);
  expect(runbooks.map(({ name }) => name)).toEqual(['d']);
  expect(leftOut.map(({ line, faulty, reason }) => [line, faulty, reason])).toEqual([
    [1, false, expect.stringContaining('@reboot')],
    [2, true, expect.stringContaining('5-59/15')],
    [3, true, expect.stringContaining('five time fields')],
    [6, true, expect.stringContaining('time zone')],
    [9, true, expect.stringContaining('/bin/csh')],
  ]);
});

it.each([
  ['MAILTO=ops@example.org\n@daily root a', 'owner_email'],
  ['@daily root a &', 'background'],
  ['@daily root date +%F', 'standard input'],
  ['@daily nobody a', 'cwd is /'],
  ['@daily deploy a', 'no user deploy'],
  ['PATH=$PATH:/opt\n@daily root a', 'expanded in PATH'],
])('calls out %j', (text, note) => {
  expect(convert(text, SYSTEM).notes.join('\n')).toContain(note);
});

it('refuses too many lines', () => {
  expect(() => convert('@daily a\n'.repeat(2001))).toThrow('more than 2000');
});

describe('the user column', () => {
  it.each([
    ['/etc/crontab', SYSTEM],
    ['/etc/cron.d/php', SYSTEM],
    ['/var/spool/cron/crontabs/ada', ADA],
    ['/var/spool/cron/ada', ADA],
    ['/home/ada/crontab', undefined],
  ])('is told from %s', (path, owner) => expect(ownerByPath(path)).toEqual(owner));

  it('is plain where each line has one and root is among them', () => {
    expect(bodies('17 * * * *\troot\tcd / && a\n@daily backup b')).toMatchObject([
      { user: 'root', cwd: '/root', entrypoint: 'cd / && a' },
      { user: 'backup', cwd: '/var/backups', entrypoint: 'b' },
    ]);
  });

  it.each(['node /srv/a.js', 'cd /srv && a', 'pg_dump ledger'])('is plainly absent in %j', (command) => {
    expect(bodies(`@daily ${command}`)).toMatchObject([{ user: 'ada', entrypoint: command }]);
  });

  it.each(['@daily backup --all', '@daily deploy /srv/a', '@daily root a\n@daily /srv/b'])(
    'is in doubt in %j',
    (text) => {
      expect(() => convert(text)).toThrow(/line 1.*--system.*--user/);
      expect(convert(text, ADA).leftOut).toEqual([]);
    },
  );
});
