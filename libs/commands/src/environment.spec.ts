import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '#libs/contracts';
import { report, Sandbox } from '../test/harness';
import { readEnvFile } from './env-file';

const isRoot = process.getuid() === 0;
let box;
beforeAll(() => {
  Object.assign(process.env, { DATABASE_URL: 'postgres://db', MIDWATCH_SECRET: 'own-secret', LC_TIME: 'C' });
  Object.assign(process.env, { A: 'a-process', B: 'b-process', C: 'c-process' });
  box = new Sandbox();
});
afterAll(() => box.close());

function file(name, content) {
  writeFileSync(join(box.root, name), content);
  return join(box.root, name);
}

it('gives a command a clean environment', async () => {
  const { text } = await box.run('env', { env: { MODE: 'nightly', MIDWATCH_RUN_ID: 'forged' }, path: ['/a', '/b'] });
  const variables = text.trim().split('\n');
  const own = variables.filter((line) => !/^(PWD|SHLVL|_|LANG\w*|LC_\w+|HOME|__CF\w+)=/.test(line)).sort();
  expect(own).toEqual([
    'MIDWATCH_ATTEMPT=2',
    expect.stringMatching(/^MIDWATCH_CONTEXT=/),
    'MIDWATCH_IDEMPOTENCY_KEY=key_1',
    'MIDWATCH_PROMPT_VERSION=v7',
    expect.stringMatching(/^MIDWATCH_REPORT=/),
    'MIDWATCH_RUN_ID=run_1',
    'MODE=nightly',
    `PATH=/a:/b:${process.env.PATH}`,
  ]);
  expect(variables).toEqual(expect.arrayContaining(['LC_TIME=C', `PWD=${box.root}`]));
});

it('hands over the context, and an empty stdin', async () => {
  const { text } = await box.run('cat - "$MIDWATCH_CONTEXT"');
  expect(JSON.parse(text)).toEqual({ trigger: 'manual', input: { invoice: 17 }, parent: null });
});

it('resolves references from the env_file, then the store, then the executor', async () => {
  const env_file = file('order.env', 'A=a-file\nMODE=file\nKEPT=kept');
  const secrets = new Map(Object.entries({ A: 'a-store', B: 'b-store' }));
  const env = { ALL: '${A} ${B} ${C}', MODE: 'env' };
  const { text } = await box.run('echo "$ALL $MODE $KEPT" | tr a-z A-Z', { env_file, env, attempt: { secrets } });
  expect(text).toBe('A-FILE B-STORE C-PROCESS ENV KEPT\n');
});

it.each(['MISSING', 'MIDWATCH_SECRET', 'constructor'])('does not start when ${%s} has no value', async (name) => {
  const { result, text } = await box.run('echo ran', { env: { X: `\${${name}}` } });
  expect(result).toMatchObject({ status: 'failed', failure_class: 'tool', exit_code: null });
  expect(result.error).toContain(`midwatch secrets set ${name}`);
  expect(text).toBe('');
});

it("leaves the entrypoint's references to the shell, but for moved passwords", async () => {
  const secrets = new Map(Object.entries({ MIDWATCH_MOVED_1: 'hunter2', B: 'b-store' }));
  const { text } = await box.run("echo [${B}] ${B:-x} 'db://u:${MIDWATCH_MOVED_1}@h' | tr a-z A-Z", {
    attempt: { secrets },
  });
  expect(text).toBe('[] X DB://U:HUNTER2@H\n');
  expect((await box.run('echo ${MIDWATCH_MOVED_2}')).result.error).toContain('Apply the runbook again');
});

it('does not source .bashrc', async () => {
  mkdirSync(join(box.root, 'home'));
  file('home/.bashrc', 'echo sourced');
  expect((await box.run('echo ran', { env: { HOME: join(box.root, 'home') } })).text).toBe('ran\n');
});

it.each([
  [{ cwd: '/no/such/folder' }, 'The folder /no/such/folder does not exist'],
  [{ cwd: __filename }, 'correct `cwd`'],
  [{ shell: 'no-such-shell -e' }, 'The shell no-such-shell was not found'],
  [{ shell: __filename }, 'may not be run'],
  [{ user: 'no-such-user' }, 'The user no-such-user does not exist'],
  [{ env_file: '/no/such.env' }, 'The env_file /no/such.env does not exist'],
  [{ env: { X: 'a\0b' } }, 'X holds a NUL'],
  [{ entrypoint: `: ${'x'.repeat(3_000_000)}` }, 'larger than the system allows'],
])('says why it cannot start (%#)', async (definition, message) => {
  const { result } = await box.run('true', definition);
  expect(result).toMatchObject({ status: 'failed', failure_class: 'unknown', error: expect.stringContaining(message) });
});

it('carries on after the temp folder was cleaned', async () => {
  await box.run('true');
  for (const name of readdirSync(box.temp)) rmSync(join(box.temp, name), { recursive: true });
  expect((await box.run('echo ran')).text).toBe('ran\n');
});

describe('user', () => {
  it("may name the executor's own", async () => {
    const { username, homedir } = userInfo();
    expect((await box.run('echo $HOME', { user: username })).text).toBe(`${homedir}\n`);
  });

  (isRoot ? it.skip : it)('needs root', async () => {
    expect((await box.run('true', { user: 'root' })).result.error).toContain('Run the executor as root');
  });

  (isRoot ? it : it.skip)('runs with its ids, and with files that are private to it', async () => {
    const id = (option) => execFileSync('id', [option, 'nobody'], { encoding: 'utf8' });
    const files = 'ls -ld "${MIDWATCH_REPORT%/*}" "$MIDWATCH_CONTEXT" "$MIDWATCH_REPORT"';
    const { result, text } = await box.run(
      `id -u; id -G > /dev/stderr; ${files} | awk '{print substr($1, 1, 10), $3}'; ${report({ produced: 1 })}`,
      { user: 'nobody' },
    );
    expect(text).toBe(`${id('-u')}${id('-g')}drwx------ nobody\n-rw------- nobody\n-rw------- nobody\n`);
    expect(result).toMatchObject({ status: 'succeeded', produced: 1 });
  });
});

describe('readEnvFile', () => {
  it('reads a file with a BOM and CRLF', async () => {
    const path = file('windows.env', '\uFEFFA=1\r\n# note\r\nexport B="two\r\nlines"\r\n');
    expect(await readEnvFile(path)).toEqual({ A: '1', B: 'two\nlines' });
  });

  it('refuses UTF-16, a pipe and a file over the limit', async () => {
    await expect(readEnvFile(file('wide.env', Buffer.from('A=1', 'utf16le')))).rejects.toThrow('Save it as UTF-8');
    execFileSync('mkfifo', [join(box.root, 'pipe.env')]);
    await expect(readEnvFile(join(box.root, 'pipe.env'))).rejects.toThrow('not a regular file');
    const large = file('large.env', '');
    truncateSync(large, LIMITS.fileBytes + 1);
    await expect(readEnvFile(large)).rejects.toThrow('over the limit');
  });
});

it('lends variables over its own, and leaves out each one that holds a withheld secret', async () => {
  const env_file = file('withheld.env', 'API_KEY=real-key\nHEADER=Bearer real-key\nMODE=nightly\n');
  const show = 'echo "${#API_KEY} ${HEADER-unset} $MODE"';
  const { text } = await box.run(show, { env_file, attempt: { lent: { API_KEY: 'lent' }, withheld: ['real-key'] } });
  expect(text).toBe('4 unset nightly\n');
});
