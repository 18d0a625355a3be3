import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client as Postgres } from 'pg';
import { eventually, midwatch, startReceiver, startUp, tempFolder } from '#libs/testing';

const ROOT = join(__dirname, '../../..');
const MAIN = join(ROOT, 'dist/apps/cli/src/main.js');
const ESCAPE = '\x1b';
const COLUMNS = 80;
const onLinux = process.platform === 'linux' ? it : it.skip;

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Starts the CLI on a terminal of its own. */
function startOnTerminal(args, env = {}) {
  const command = `stty cols ${COLUMNS}; '${process.execPath}' '${MAIN}' ${args}`;
  const script = spawn('script', ['-qec', command, '/dev/null'], {
    env: { PATH: process.env.PATH, TERM: 'xterm', ...env },
  });
  const terminal = { screen: '', type: (keys) => script.stdin.write(keys) };
  script.stdout.setEncoding('utf8').on('data', (shown) => (terminal.screen += shown));
  terminal.ended = once(script, 'close').then(([code]) => ({ code, screen: terminal.screen }));
  return terminal;
}

const onTerminal = (args, env) => startOnTerminal(args, env).ended;

/** Runs the CLI into a pipe that nobody reads. */
async function unread(...args) {
  const cli = spawn(process.execPath, [MAIN, ...args]);
  cli.stdout.destroy();
  const [stderr, [code]] = await Promise.all([text(cli.stderr), once(cli, 'close')]);
  return { code, stderr };
}

describe('with no server', () => {
  it('prints its version', async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(await midwatch(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  });

  it("prints a command's help", async () => {
    expect(await midwatch(['run', '--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Example') });
  });

  it('refuses a Node that is older than the package asks for', async () => {
    const { engines } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    const [major, minor] = engines.node.match(/\d+/g).map(Number);
    const asNode = (version) => {
      const pretend = `Object.defineProperty(process.versions, 'node', { value: '${version}' });`;
      return midwatch(['-V'], { env: { NODE_OPTIONS: `--require ${join(folderWith({ 'a.js': pretend }), 'a.js')}` } });
    };
    const refusal = { code: 1, stderr: expect.stringContaining(`needs Node ${major}.${minor} or later`) };
    const versions = [`${major - 2}.99.0`, `${major}.${minor - 1}.9`, `${major}.${minor}.0`, `${major + 2}.0.0`];
    expect(await Promise.all(versions.map(asNode))).toMatchObject([refusal, refusal, { code: 0 }, { code: 0 }]);
  });

  it.each([
    [[], 'Usage:'],
    [['stauts'], 'Did you mean status?'],
    [['remove', 'a'], "'remove'\nTake it out of its file"],
    [['backup', '-'], 'not stdin or stdout'],
    [['incidents', 'akc', 'a'], 'Choose from list, ack'],
    [['run'], 'midwatch run --help'],
    [['run', 'a', '--hard'], 'unknown option'],
    [['silence', 'a'], '--for 2h'],
    [['silence', 'a', '--for', '2 weeks'], 'from 1s to 366d'],
    [['silence', 'a', '--for', '2h', '--end'], 'cannot be used with'],
    [['incidents', 'document', 'a'], '--fix'],
    [['incidents', 'entries', '--markdown', '--json'], 'Choose one'],
    [['init', '--system'], 'with --crontab'],
    [['run', 'a', '--input', '{"key": one}'], 'not JSON: it goes wrong at line 1, column 9'],
    [['run', 'a', '--input', '['.repeat(100) + ']'.repeat(100)], '64 levels'],
    [['runs', '--limit', '0'], 'from 1 to'],
    [['pause', '../a'], 'A name is'],
    [['status', '--data', ''], 'empty'],
    [['next', '0', '9', '*', '*', '*'], 'quotes'],
    [['next', '@daily', '--timezone', 'Mars/Base'], 'not a time zone'],
    [['next', '@daily', '--from', 'tomorrow'], 'ISO 8601'],
    [['serve', 'mailer'], 'Choose from gateway'],
    [['serve', 'relay', '--pool', 'gpu'], 'for the executor'],
    [['serve', 'all', '--port', '0'], 'DATABASE_URL'],
    [['up', '--port', '65536'], 'from 0 to 65535'],
    [['tokens', 'create', '--role', 'root'], 'Choose from read'],
    [['replay', '--verify', '--stream'], 'cannot be used with'],
  ])('refuses %j as wrong usage', async (args, message) => {
    expect(await midwatch(args)).toMatchObject({ code: 64, stdout: '', stderr: expect.stringContaining(message) });
  });

  it.each([[['KEY=hunter2']], [['KEY', 'hunter2']]])('does not repeat a secret given as %j', async (args) => {
    const { code, stderr } = await midwatch(['secrets', 'set', ...args]);
    expect(code).toBe(64);
    expect(stderr).toContain('stdin');
    expect(stderr).not.toContain('hunter2');
  });

  it('writes starter files that are valid, and overwrites none', async () => {
    const cwd = tempFolder();
    expect((await midwatch(['init', 'jobs', '--json'], { cwd })).json.written).toHaveLength(2);
    expect((await midwatch(['validate', 'jobs', '--json'], { cwd })).json).toMatchObject({ valid: true });

    writeFileSync(join(cwd, 'jobs/runbook.yaml'), 'mine');
    rmSync(join(cwd, 'jobs/midwatch.yaml'));
    const again = await midwatch(['init', '--json'], { cwd: join(cwd, 'jobs') });
    expect(again.json).toEqual({ written: ['midwatch.yaml'], kept: ['runbook.yaml'] });
    expect(readFileSync(join(cwd, 'jobs/runbook.yaml'), 'utf8')).toBe('mine');
  });

  it.each(['validate', 'apply', 'up'])('%s gives file, line, field and fix, and starts nothing', async (command) => {
    const cwd = folderWith({ 'job.yaml': 'runner: job\nentrypoint: "true"\nschedule: "5/15 * * * *"\n' });
    const { code, stderr } = await midwatch([command, 'job.yaml', '--data', 'data'], { cwd });
    expect(code).toBe(65);
    expect(stderr).toMatch(/job\.yaml:3: schedule: .+\n {2}fix: .*5-59\/15/);
    expect(existsSync(join(cwd, 'data'))).toBe(false);
  });

  it('gives faults as JSON', async () => {
    const cwd = folderWith({ 'job.yaml': 'runner: job\nentrypoint: "true"\nscedule: "@daily"\n' });
    const { code, json } = await midwatch(['validate', '.', '--json'], { cwd });
    expect(code).toBe(65);
    expect(json).toMatchObject({ valid: false, errors: [{ line: 3, fix: expect.stringContaining('schedule') }] });
  });

  it.each([
    ['2027-01-01T09:00', '2027-01-02T08:00:00Z'],
    ['2027-01-01 08:59', '2027-01-01T08:00:00Z'],
    ['2027-01-01T08:30:00Z', '2027-01-02T08:00:00Z'],
  ])('finds the slot after %s in Berlin', async (from, slot) => {
    const args = ['next', '0 9 * * *', '--timezone', 'Europe/Berlin', '--from', from, '--count', '1', '--json'];
    expect((await midwatch(args, { env: { TZ: 'Asia/Tokyo' } })).json).toEqual([slot]);
  });

  it('refuses a schedule that never fires', async () => {
    expect(await midwatch(['next', '0 0 31 4 *'])).toMatchObject({ code: 65, stderr: expect.stringMatching(/never/) });
  });

  it('prints long JSON whole', async () => {
    expect((await midwatch(['next', '@every 1s', '--count', '10000', '--json'])).json).toHaveLength(10_000);
  });

  it('ends quietly when its reader leaves', async () => {
    expect(await unread('next', '@every 1s', '--count', '10000')).toEqual({ code: 0, stderr: '' });
    expect(await unread('--help')).toEqual({ code: 0, stderr: '' });
  });

  it('says that a folder has no installation', async () => {
    const data = tempFolder();
    const status = await midwatch(['--data', data, 'status']);
    expect(status).toMatchObject({ code: 69, stderr: expect.stringContaining(data) });
    expect(status.stderr).toContain('midwatch up');
  });

  it('diagnoses a damaged data folder', async () => {
    const { code, json } = await midwatch(['doctor', '--json', '--data', folderWith({ 'installation.json': '{' })]);
    expect(code).toBe(1);
    expect(json[0]).toMatchObject({ level: 'error', detail: expect.stringContaining('damaged') });
  });

  it('tells an unreachable Midwatch from a wrong environment', async () => {
    const proxy = createServer((_, reply) => reply.writeHead(503).end());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const address = `127.0.0.1:${proxy.address().port}`;
    const codeWith = async (MIDWATCH_URL, MIDWATCH_TOKEN) =>
      (await midwatch(['status'], { env: { MIDWATCH_URL, MIDWATCH_TOKEN } })).code;
    try {
      expect(await codeWith(`http://${address}`, 'token')).toBe(69);
      expect(await codeWith(`http://${address}`, '')).toBe(64);
      expect(await codeWith(address, 'token')).toBe(64);
    } finally {
      proxy.close();
    }
  });
});

describe('against `midwatch up`', () => {
  const RUNBOOKS = String.raw`
runner: greet
entrypoint: cat "$MIDWATCH_CONTEXT"
---
runner: nightly
builtin: noop
schedule: "0 2 29 2 *"
timezone: Asia/Kolkata
---
runner: gated
entrypoint: echo waiting; until [ -e "$MIDWATCH_RUN_ID" ]; do sleep 0.05; done; echo through
overlap: allow
---
runner: broken
entrypoint: |
  echo '{"error": {"class": "state", "symptom": "duplicate\u001b[2J\nrows"}}' >> "$MIDWATCH_REPORT"
---
runner: reveal
entrypoint: printf %s "$VALUE" > revealed
env: { VALUE: "${'${LEDGER_KEY}'}" }
---
runner: billed
entrypoint: echo "dry=$MIDWATCH_DRY_RUN"
idempotency_key: sha256(input.month)
---
runner: picky
entrypoint: |
  echo '{"dead_letter": {"item": 17, "reason": "no such customer"}}' >> "$MIDWATCH_REPORT"
---
runner: outside
external: true
period: 1d
---
runner: idle
builtin: noop
overlap: allow
`;
  let up;
  let folder;

  beforeAll(async () => {
    folder = folderWith({ 'runbooks.yaml': RUNBOOKS });
    up = await startUp({ paths: [folder] });
  });
  afterAll(() => up?.stop());

  const json = async (...args) => {
    const result = await up.cli(...args, '--json');
    expect(result).toMatchObject({ code: 0, json: expect.anything() });
    return result.json;
  };
  const runningGate = () =>
    eventually(async () => {
      const [run] = await json('runs', 'gated', '--limit', '1');
      expect(run.status).toBe('running');
      expect((await json('logs', run.run_id)).text).toBe('waiting\n');
      return run.run_id;
    });
  const openGate = (runId) => writeFileSync(join(folder, runId), '');

  it('shows status by folder, with the feed user, and by URL, without', async () => {
    const local = await json('status');
    expect(local.runners.map((runner) => runner.name)).toContain('nightly');
    expect(local.nats).toEqual(up.feed);

    const env = { MIDWATCH_URL: `${up.url}/`, MIDWATCH_TOKEN: `${up.token}\n`, MIDWATCH_DATA: tempFolder() };
    const remote = await midwatch(['status', '--json'], { env });
    expect(remote.json.url).toBe(local.url);
    expect(remote.json).not.toHaveProperty('nats');

    const proxy = createServer((incoming, reply) => {
      const onward = request(up.url + incoming.url, { headers: incoming.headers }, (answer) => answer.pipe(reply));
      onward.end();
    });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    const MIDWATCH_URL = `http://127.0.0.1:${proxy.address().port}`;
    expect((await midwatch(['status'], { env: { ...env, MIDWATCH_URL } })).stdout).toContain(` at ${MIDWATCH_URL}\n`);
    expect((await midwatch(['status', '--json'], { env: { ...env, MIDWATCH_URL } })).json.url).toBe(MIDWATCH_URL);
    proxy.close();

    const withPath = (path) => midwatch(['status'], { env: { ...env, MIDWATCH_URL: up.url + path } });
    expect((await withPath('/api/v1/')).stdout).toContain(` at ${up.url}\n`);
    expect((await withPath('/api')).stderr).toContain("Check MIDWATCH_URL's path");

    const overridden = await midwatch(['status', '--data', up.data], { env: { ...env, MIDWATCH_TOKEN: 'another' } });
    expect(overridden.stdout).toMatch(/^nightly\tactive\t/m);
  });

  it('loads neither the contracts nor any package for status', async () => {
    const hook = join(tempFolder(), 'hook.js');
    writeFileSync(hook, `process.on('exit', () => console.error(JSON.stringify(Object.keys(require.cache))));`);
    const { stderr } = await midwatch(['status', '--data', up.data], { env: { NODE_OPTIONS: `--require ${hook}` } });
    const loaded = JSON.parse(stderr.trimEnd().split('\n').at(-1));
    expect(loaded.filter((file) => /libs\/contracts|node_modules/.test(file))).toEqual([]);
  });

  it('applies, shows the diff, and prunes', async () => {
    const cwd = folderWith({
      'a.yaml': 'runner: Alpha\nbuiltin: noop\n',
      'b.yaml': 'runner: beta\nbuiltin: noop\n',
      'compose.yaml': 'services: {}\n',
    });
    const apply = (...args) => midwatch(['apply', '.', '--data', up.data, ...args], { cwd });
    const actions = ({ json }) => Object.fromEntries(json.changes.map(({ name, action }) => [name, action]));

    expect(actions(await apply('--dry-run', '--json'))).toEqual({ alpha: 'created', beta: 'created' });
    const first = await apply();
    expect(first.stdout).toContain('runner alpha: created, revision 1');
    expect(first.stderr).toContain('compose.yaml');

    writeFileSync(join(cwd, 'a.yaml'), 'runner: alpha\nbuiltin: noop\ntitle: First\n');
    rmSync(join(cwd, 'b.yaml'));
    expect((await apply()).stdout).toMatch(/\+ ?title: First/);
    expect(actions(await apply('--prune', '--json'))).toEqual({ alpha: 'unchanged', beta: 'removed' });
  });

  it("lists a runner's slots in its zone", async () => {
    expect(await json('next', 'Nightly', '--from', '2028-02-29T01:00', '--count', '1')).toEqual([
      '2028-02-28T20:30:00Z',
    ]);
    expect(await up.cli('next', 'greet')).toMatchObject({ code: 1, stderr: expect.stringContaining('no schedule') });
  });

  it('pauses and resumes', async () => {
    expect(await json('pause', 'NIGHTLY')).toMatchObject({ name: 'nightly', state: 'paused' });
    expect(await json('resume', 'nightly')).toMatchObject({ state: 'active' });
    expect(await up.cli('pause', 'nobody')).toMatchObject({ code: 1, stderr: expect.stringContaining('nobody') });
  });

  it("starts without the services' routine lines, or the text of each new runbook", () => {
    expect(up.output()).toContain('runner greet: created, revision 1\nrunner nightly: created');
    expect(up.output()).not.toContain('started at');
  });

  it('shows where an external job pings', async () => {
    const { ping_url } = await up.client.runner('outside');
    expect((await up.cli('status')).stdout).toContain(`outside is pinged at ${ping_url}\n`);
  });

  it('runs dry, and by force', async () => {
    const run = (...flags) => up.cli('run', 'billed', '--wait', '--input', '{"month": 3}', ...flags);
    expect(await run('--dry-run')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Dry run/),
      stderr: 'dry=1\n',
    });
    expect((await run()).stdout).toContain('succeeded');
    expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('skipped') });
    expect((await run('--force')).stdout).toContain('succeeded');
  });

  it('runs with an input, and shows the output on stderr and in the logs', async () => {
    const { code, stdout, stderr } = await up.cli('run', 'Greet', '--wait', '--input', '{"to": "Zoë"}');
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('succeeded') });
    expect(JSON.parse(stderr).input).toEqual({ to: 'Zoë' });

    const [run] = await json('runs', 'greet');
    expect(stdout).toContain(run.run_id);
    expect((await up.cli('logs', run.run_id)).stdout.trim()).toBe(stderr.trim());
    expect(await json('logs', run.run_id)).toMatchObject({ run_id: run.run_id, ended: true });
    expect(await json('logs', 'Greet')).toMatchObject({ run_id: run.run_id });
    expect((await up.cli('logs', 'nightly')).stderr).toContain('nightly has not run yet');
    expect((await up.cli('logs', 'nobody')).stderr).toContain('no run "nobody"');
  });

  it('follows output to the end of the run', async () => {
    expect(await json('run', 'gated')).toMatchObject({ runner: 'gated', ended_at: null });
    const runId = await runningGate();
    const following = up.cli('logs', runId, '--follow');
    openGate(runId);
    expect(await following).toMatchObject({ code: 0, stdout: 'waiting\nthrough\n' });
  });

  it('cancels a run, which fails whoever waits for it', async () => {
    const waiting = up.cli('run', 'gated', '--wait', '--json');
    const runId = await runningGate();
    expect(await json('cancel', runId)).toMatchObject({ run_id: runId });
    expect(await waiting).toMatchObject({ code: 1, stderr: '', json: { status: 'cancelled' } });
    expect((await up.cli('cancel', runId)).code).toBe(1);
  });

  it('keeps waiting while the gateway restarts', async () => {
    const waiting = up.cli('run', 'gated', '--wait');
    const runId = await runningGate();
    process.kill(up.pids().services, 'SIGKILL');
    openGate(runId);
    const { code, stderr } = await waiting;
    expect(code).toBe(0);
    expect(stderr).toContain('Trying again');
    expect(stderr.match(/^(waiting|through)$/gm)).toEqual(['waiting', 'through']);
  });

  it("handles an incident, and keeps a job's text inert", async () => {
    expect((await up.cli('run', 'broken', '--wait')).code).toBe(1);
    const { incident_id } = await eventually(async () => {
      expect(await json('outbox')).toContainEqual(expect.objectContaining({ kind: 'page' }));
      return (await json('incidents', '--limit', '1'))[0];
    });
    for (const command of ['incidents', 'runs', 'outbox', 'events']) {
      const { stdout } = await up.cli(command);
      expect(stdout).toContain('duplicate');
      expect(stdout).not.toContain(ESCAPE);
    }
    expect(await json('incidents', 'ack', incident_id)).toMatchObject({ status: 'acknowledged' });
    expect(await json('incidents', 'resolve', incident_id)).toMatchObject({ status: 'resolved' });
    expect(await json('incidents', 'list')).toContainEqual(expect.objectContaining({ incident_id }));
  });

  it('explains a freeze, documents it, and ends it', async () => {
    expect(await up.cli('run', 'broken', '--wait')).toMatchObject({
      code: 15,
      stderr: expect.stringContaining('midwatch unfreeze broken'),
    });
    expect((await up.cli('status')).stdout).toContain('midwatch unfreeze broken');

    // The incident that was resolved by hand has opened again, since the runner is still frozen.
    const todo = async () => (await json('incidents', 'entries', '--todo')).map((entry) => entry.incident_id);
    await eventually(async () => expect(await todo()).toHaveLength(2));
    const [newer, incident_id] = await todo();
    const { stdout, stderr } = await up.cli('why', incident_id);
    expect(stderr).toContain('`midwatch logs run_');
    expect(stdout).toMatch(/duplicate[^]*Is the loop stopped\? yes[^]*Notices\n {2}\S+ page/);
    expect(stdout).not.toContain(ESCAPE);

    expect((await json('why', 'Broken')).incident.incident_id).toBe(newer);
    expect(await up.cli('why', 'nightly')).toMatchObject({ code: 1, stderr: expect.stringContaining('no incident') });
    expect((await up.cli('why', 'nobody')).stderr).toContain('no runner or monitor');

    const document = async (...parts) => (await up.cli('incidents', 'document', incident_id, ...parts)).stdout;
    expect(await document('--fix', '<b>Deleted</b> them')).toContain('still needs --prevention');
    expect(await document('--prevention', 'A unique index')).toContain('complete');
    expect(await todo()).toEqual([newer]);
    expect((await up.cli('incidents', 'entries', '--markdown')).stdout).toContain('```text\n<b>Deleted</b> them\n```');
    expect(await json('unfreeze', 'broken')).toMatchObject({ state: 'active' });
  });

  it('kills and revives', async () => {
    expect(await json('kill', 'greet', '--reason', 'wrong totals')).toMatchObject({ state: 'killed' });
    expect((await up.cli('status')).stdout).toMatch(/^greet\tkilled\t/m);
    expect(await up.cli('run', 'greet', '--wait')).toMatchObject({
      code: 10,
      stdout: expect.stringContaining('wrong totals'),
    });
    await json('pause', 'greet');
    expect((await up.cli('revive', 'greet')).stdout).toContain('still paused');
    expect(await json('resume', 'greet')).toMatchObject({ state: 'active' });
  });

  it('silences, and ends a silence', async () => {
    const before = Date.now();
    const { until } = await json('silence', 'greet', '--for', '1h30m');
    expect(Date.parse(until) - 5_400_000).toBeGreaterThanOrEqual(before - 1000);
    expect(Date.parse(until) - 5_400_000).toBeLessThanOrEqual(Date.now());
    expect(await json('silence', 'greet', '--end')).toEqual({ runner: 'greet', until: null });
  });

  it("exits with the check's code", async () => {
    const model = createServer((_, response) => response.writeHead(503).end());
    await once(model.listen(0, '127.0.0.1').unref(), 'listening');
    const readiness = [{ name: 'model', kind: 'model', url: `http://127.0.0.1:${model.address().port}/` }];
    await up.client.save({ runner: 'unready', builtin: 'noop', health: { readiness } });
    expect(await up.cli('check', 'unready')).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/^FAILED readiness, model: .*503/m),
    });
    expect(await json('check', 'greet')).toMatchObject({ runner: 'greet', exit_code: 0 });
    model.close();
  });

  it('lists, retries and discards dead letters', async () => {
    await up.client.finish('picky');
    const { dead_letter_id } = await eventually(async () => {
      const letter = (await json('dead-letters')).find(({ subject }) => subject === 'picky');
      expect(letter).toMatchObject({ item: 17, status: 'parked' });
      return letter;
    });
    expect((await up.cli('dead-letters')).stdout).toMatch(/\tpicky\tparked\t.*no such customer$/m);
    await json('kill', 'picky');
    expect(await json('dead-letters', 'retry', dead_letter_id)).toMatchObject({ dead_letter_id });
    await eventually(async () =>
      expect((await json('dead-letters', 'discard', dead_letter_id)).status).toBe('discarded'),
    );
    expect((await up.cli('dead-letters', 'list')).stdout).not.toContain(dead_letter_id);
  });

  it('prints the review, and sends it', async () => {
    expect(await json('digest')).toEqual({ text: expect.stringContaining('greet'), sent: false, outbox_only: true });
    expect(await up.cli('digest', '--send')).toMatchObject({ code: 0, stdout: expect.stringContaining('greet') });
    await eventually(async () => expect((await up.client.outbox()).map(({ kind }) => kind)).toContain('digest'));
  });

  it('lists and follows events', async () => {
    const [{ position }] = await json('events', '--limit', '1');
    const filter = ['--after', String(position), '--type', 'runner.*', '--subject', 'Nightly'];
    const following = up.cli('events', '--follow', '--json', '--limit', '2', ...filter);
    await json('pause', 'nightly');
    await json('resume', 'nightly');

    const followed = (await following).stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(followed.map((event) => event.type)).toEqual(['runner.paused', 'runner.resumed']);
    expect(await json('events', ...filter)).toEqual(followed.toReversed());
  });

  it('stops following when its reader leaves', async () => {
    expect(await unread('events', '--follow', '--after', '0', '--data', up.data)).toEqual({ code: 0, stderr: '' });
  });

  describe('secrets', () => {
    const set = (stdin) => midwatch(['secrets', 'set', 'LEDGER_KEY', '--data', up.data], { stdin });
    const stored = async () => {
      await json('run', 'reveal', '--wait');
      return readFileSync(join(folder, 'revealed'), 'utf8');
    };

    it('takes a value from stdin, less its BOM and one line end', async () => {
      expect((await set('\uFEFF sésame\n\r\n')).code).toBe(0);
      expect(await stored()).toBe(' sésame\n');
      expect(await json('secrets')).toEqual([{ name: 'LEDGER_KEY', updated_at: expect.any(String) }]);
      await json('secrets', 'remove', 'LEDGER_KEY');
      expect(await json('secrets', 'list')).toEqual([]);
    });

    it.each([
      ['empty', '\n'],
      ['over 64 KiB', 'x'.repeat(65_537)],
      ['not UTF-8', Buffer.from('\uFEFFsesame', 'utf16le')],
    ])('refuses a value that is %s', async (reason, stdin) => {
      expect(await set(stdin)).toMatchObject({ code: 64, stderr: expect.stringContaining(reason) });
    });

    onLinux('prompts on a terminal, with no echo', async () => {
      const terminal = startOnTerminal(`secrets set LEDGER_KEY --data ${up.data}`);
      await eventually(() => expect(terminal.screen).toMatch(/: $/));
      terminal.type('hunter2\r');
      const { code, screen } = await terminal.ended;
      expect(code).toBe(0);
      expect(screen).not.toContain('hunter2');
      expect(await stored()).toBe('hunter2');
    });
  });

  it('tests a channel, and fails unless it accepts', async () => {
    const receiver = await startReceiver();
    const channels = { '#Ops/log': { type: 'webhook', url: receiver.url, secret: receiver.secret } };
    await up.client.save({ owner_email: 'ops@example.org', channels });
    expect(await json('channels', 'test', '#Ops/log')).toMatchObject({ outcome: 'accepted' });
    expect(receiver.deliveries).toHaveLength(1);
    receiver.answer = 410;
    expect(await up.cli('channels', 'test', '#Ops/log')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('410'),
    });
    await receiver.stop();
  });

  it('creates a token that has only its role, and revokes it', async () => {
    const token = (await up.cli('tokens', 'create', '--role', 'read', '--name', 'viewer')).stdout.trim();
    const asViewer = (...args) => midwatch([...args, '--data', up.data], { env: { MIDWATCH_TOKEN: token } });
    expect((await asViewer('status')).code).toBe(0);
    expect(await asViewer('run', 'greet')).toMatchObject({ code: 1, stderr: expect.stringContaining('role') });

    const { token_id } = (await json('tokens')).find(({ name }) => name === 'viewer');
    await json('tokens', 'revoke', token_id);
    expect(await asViewer('status')).toMatchObject({ code: 1, stderr: expect.stringContaining('MIDWATCH_TOKEN') });
  });

  onLinux('aligns and colours a table on a terminal, unless NO_COLOR is set', async () => {
    await json('run', 'idle', '--wait');
    const args = `runs idle --data ${up.data}`;
    expect((await onTerminal(args)).screen).toContain(`${ESCAPE}[32msucceeded`);
    const { screen } = await onTerminal(args, { NO_COLOR: '1' });
    const [headings, row] = screen.split('\n');
    expect(row.indexOf('succeeded')).toBe(headings.indexOf('STATUS'));
    expect(screen).not.toContain(ESCAPE);
  });

  const READERS = [
    ...['status', 'runs', 'incidents', 'incidents entries', 'events', 'probers', 'next nightly'],
    ...['replay --verify runs', 'doctor'],
  ];

  onLinux.each(READERS)('fits `%s` into a terminal, with no colour under NO_COLOR', async (command) => {
    // What is not the result goes to stderr, and is left to the terminal to wrap.
    const { code, screen } = await onTerminal(`${command} --data ${up.data} 2>/dev/null`, { NO_COLOR: '1' });
    expect(code).toBe(0);
    const lines = screen.trimEnd().split('\r\n');
    expect(lines.length).toBeGreaterThan(1);
    expect(lines.filter((line) => line.length > COLUMNS && !line.includes('http://'))).toEqual([]);
    expect(screen).not.toContain(ESCAPE);
  });

  it.each(['status', 'events --json', 'outbox', 'digest', 'why broken', 'doctor'])(
    'ends `%s` quietly when its reader has left',
    async (command) => {
      const { code, stderr } = await unread(...command.split(' '), '--data', up.data);
      expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringMatching(/EPIPE|^error/m) });
    },
  );

  onLinux('says on a terminal what a long wait is for, and clears the line', async () => {
    await up.client.save({ runner: 'stranded', builtin: 'noop', pool: 'nowhere' });
    const terminal = startOnTerminal(`run stranded --wait --data ${up.data}`);
    const [, runId] = await eventually(() => {
      expect(terminal.screen).toMatch(/is queued \(\d+ s\)/);
      return /Run (\w+) is queued/.exec(terminal.screen);
    });
    await json('cancel', runId);
    expect((await terminal.ended).screen).toContain(`${ESCAPE}[2KRun ${runId} of stranded: cancelled`);
    await up.client.save({ runner: 'stranded', builtin: 'noop' });
  });

  it('verifies the read models, and mends a difference', async () => {
    const { run_id } = await json('run', 'idle', '--wait');
    expect((await json('replay', '--verify')).events).toBeGreaterThan(0);

    const postgres = new Postgres(up.databaseUrl);
    await postgres.connect();
    await postgres.query('DELETE FROM read_models.runs WHERE id = $1', [run_id]).finally(() => postgres.end());
    expect(await up.cli('replay', '--verify')).toMatchObject({ code: 1, stdout: expect.stringContaining(run_id) });

    expect((await json('replay', 'runs')).rebuilt).toMatchObject([{ name: 'runs' }]);
    expect((await up.cli('replay', '--verify')).code).toBe(0);
    expect((await up.cli('replay', '--stream')).stdout).toMatch(/^Republished \d+ events/);
  });

  it('lists past one page, and says when the default limit hides some', async () => {
    await up.api('POST', '/api/v1/runners/trigger', Array(1000).fill({ runner_id: 'idle' }));
    await json('run', 'idle');
    const runs = await json('runs', 'idle', '--limit', '1001');
    expect(new Set(runs.map((run) => run.run_id)).size).toBe(1001);
    const { json: first, stderr } = await up.cli('runs', '--json');
    expect(first).toHaveLength(100);
    expect(stderr).toContain('--limit');
  });

  it('diagnoses an installation that is up, and one that is down', async () => {
    const whileUp = await json('doctor');
    await up.stop();
    expect(await up.cli('status')).toMatchObject({ code: 69, stderr: expect.stringContaining('midwatch up') });

    const { code, json: whileDown } = await up.cli('doctor', '--json');
    expect(code).toBe(1);
    expect(whileDown[0]).toEqual(whileUp[0]);
    expect(whileDown.at(-1)).toMatchObject({ check: 'gateway', level: 'error' });
  });
});
