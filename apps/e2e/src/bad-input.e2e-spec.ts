// Each input at or past its limit, in a process that is ended if it takes too much memory or processor time.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LIMITS } from '#libs/contracts';
import { tempFolder } from '#libs/testing';

const DIST = join(__dirname, '../../../dist');
const CLI = join(DIST, 'apps/cli/src/main.js');
/** Processor time, which a busy machine does not stretch. */
const CAPS = 'ulimit -t 20; exec "$0" --max-old-space-size=192 "$@"';
const JOB = 'runner: job\nentrypoint: ./job\n';

const filled = (unit, length) => unit.repeat(Math.floor(length / unit.length));
const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

function capped(files, ...args) {
  const cwd = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const options = { cwd, encoding: 'utf8', maxBuffer: 64 * 2 ** 20 };
  const { signal, stdout, stderr } = spawnSync('/bin/sh', ['-c', CAPS, process.execPath, ...args], options);
  expect(signal).toBeNull();
  return stdout + stderr;
}

it('refuses each of a folder of hostile YAML files and skills', () => {
  const skill = (front) => `---\nname: a\ndescription: b\n${front}\n---\n`;
  const hostile = {
    aliases: [`${JOB}a0: &a0 x\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`, '128 KiB'],
    merges: [`${JOB}a0: &a0 {x: y}\n${lines(40, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`, '128 KiB'],
    chain: [`${JOB}a0: &a0 x\n${lines(300, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`, 'nests deeper'],
    brackets: [filled('[', LIMITS.fileBytes), 'nests deeper'],
    dashes: [filled('- ', LIMITS.fileBytes), 'nests deeper'],
    quotes: [filled(`${filled('"', 40_000)}\n---\n`, LIMITS.fileBytes), 'YAML'],
    documents: [filled('---\n', LIMITS.fileBytes), '5000 documents'],
    size: [filled('#', LIMITS.fileBytes + 1), '4 MiB'],
    amount: [`${JOB}budget: { per_run_usd: "${filled('1', 130_000)}x" }`, 'amount of dollars'],
    cron: [`${JOB}schedule: "${filled('1,', 100_000)}1 * * * *"`, 'longer than'],
    deep: ['runner: deep\nskill: a', 'nests deeper', skill(`c:\n  d: ${filled('[', 16_000)}`)],
    long: ['runner: long\nskill: a', '256 KiB', skill(filled('\n', 300_000))],
  };
  const files = Object.entries(hostile).flatMap(([name, [runbook, , skillMd]]) => [
    [`${name}/runbook.yaml`, runbook],
    ...(skillMd ? [[`${name}/a/SKILL.md`, skillMd]] : []),
  ]);
  const printed = capped(Object.fromEntries(files), CLI, 'validate', '.');
  for (const [name, [, words]] of Object.entries(hostile)) expect(printed).toMatch(new RegExp(`${name}/.*${words}`));
});

it.each([
  ['many bytes', filled('#', LIMITS.crontabBytes + 1), '256 KiB'],
  ['many jobs', lines(LIMITS.crontabEntries + 1, () => '@daily a'), '2000 jobs'],
  [
    'many variables for many jobs',
    lines(1000, (n) => `V${n}=${'x'.repeat(100)}`) + lines(1000, () => '@daily a'),
    '100 variables',
  ],
])('refuses a crontab of %s', (_, crontab, words) => {
  expect(capped({ crontab }, CLI, 'init', '--crontab', 'crontab')).toContain(words);
});

it('reads or refuses the largest env_files', () => {
  const most = LIMITS.fileBytes - 10;
  const files = {
    blank: `${filled(' \n', most)}!`,
    unclosed: `A="${filled('\\"', most)}`,
    spaces: `A=${filled(' ', most)}b`,
    exports: `export${filled(' a', most)}!`,
    large: filled('#', LIMITS.fileBytes + 1),
  };
  const script = `(async () => {
    for (const file of ${JSON.stringify(Object.keys(files))})
      console.log(await require('${DIST}/libs/commands/src').readEnvFile(file).catch((error) => error.message));
  })()`;
  expect(capped(files, '-e', script)).toMatch(/no NAME=.*\n.*a quote.*\n.*A: 'b'.*\n.*no NAME=.*\n.*over the limit/);
});

it('keeps little of a report line that never ends, and reads on', () => {
  const script = `
    const report = new (require('${DIST}/libs/commands/src/report/report').Report)((text) => text, console.log);
    for (let mib = 0; mib < 256; mib++) report.write(Buffer.alloc(2 ** 20, '['));
    report.write(Buffer.from('\\n' + '['.repeat(1e5) + ']'.repeat(1e5) + '\\n{"produced": 1}\\n'));
    console.log(report.take().progress.produced, process.memoryUsage().arrayBuffers < 2 ** 27);`;
  expect(capped({}, '-e', script)).toMatch(/line 1 is over the limit.*\n.*line 2 is not.*\n1 true/);
});
