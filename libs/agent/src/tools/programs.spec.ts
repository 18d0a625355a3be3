import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, tempFolder } from '#libs/testing';
import { calling, play, SECRET } from '../../test/harness';

const SERVER = join(__dirname, '../../test/mcp-server.mjs');

function isAlive(pid) {
  const stat = `/proc/${pid}/stat`;
  return existsSync(stat) && !/\) Z /.test(readFileSync(stat, 'utf8'));
}

describe('files', () => {
  it('reads the skill’s own, a page at a time, and no other', async () => {
    const outside = join(tempFolder(), 'private.txt');
    writeFileSync(outside, 'classified');
    const files = { 'references/a.md': '\uFEFFone', 'long.md': `${'x'.repeat(39_000)}end` };
    const paths = ['./references/a.md', 'long.md', outside, `../../../../..${outside}`, 'references'];
    const inputs = [...paths.map((path) => ({ path })), { path: 'long.md', offset: 39_000 }];
    const refused = expect.stringMatching(/^!.* is not a file of this skill/);
    const { results } = await play(calling('read_file', ...inputs), { files });
    expect(results).toEqual(['one', expect.stringMatching(/offset 39000.]$/), refused, refused, refused, 'end']);
  });

  it('offers no tool that is not listed', async () => {
    const { provider } = await play({ text: 'Done.' }, { files: { 'scripts/a.sh': 'true' } });
    expect(provider.calls[0].body.tools.map(({ name }) => name)).toEqual(['read_file']);
  });
});

describe('scripts', () => {
  const definition = { tools: { scripts: true }, env: { API_TOKEN: '${TOKEN}', ANTHROPIC_API_KEY: 'sk-the-real-key' } };
  const run = (files, ...inputs) => play(calling('run_script', ...inputs), { files, definition });

  it.concurrent('passes arguments as they are, and keeps no copy of the folder', async () => {
    const args = ['a b', '$(echo no)', '; exit 1', '${HOME}', '${MIDWATCH_MOVED_1}', '*', '', '-n', "it's\n"];
    const script = '#!/usr/bin/env node\r\nconsole.log(JSON.stringify([process.cwd(), process.argv.slice(2)]));\r\n';
    const { results } = await run({ 'scripts/echo': script }, { path: 'scripts/echo', args });
    const [folder, received] = JSON.parse(results[0]);
    expect(received).toEqual(args);
    expect(existsSync(folder)).toBe(false);
  });

  it.concurrent('runs only what is under scripts/, with its secrets masked and no provider’s key', async () => {
    const files = {
      'scripts/env.sh': 'cat data.txt; echo "$API_TOKEN-$ANTHROPIC_API_KEY"; exit 4',
      'data.txt': 'hi ',
      'x.sh': '',
    };
    const { results } = await run(files, { path: 'env.sh' }, { path: '../x.sh' }, { path: '/bin/true' });
    const refused = expect.stringMatching(/^!.* is not a script of this skill/);
    expect(results).toEqual(['!It exited with 4.\nhi ***-\n', refused, refused]);
  });

  it.concurrent('keeps the start and the end of much output', async () => {
    const { results } = await run({ 'scripts/a.sh': 'echo FIRST; seq 50000; echo LAST' }, { path: 'a.sh' });
    expect(results[0]).toMatch(/^FIRST\n.{19000,20000}\[Its middle is left out.\].{19000,20000}LAST\n$/s);
  });

  it.concurrent('fails the run with the class that a script reports', async () => {
    const script = `echo '{"error": {"class": "state", "symptom": "duplicate rows"}}' >> "$MIDWATCH_REPORT"`;
    const { failure } = await run({ 'scripts/a.sh': script }, { path: 'a.sh' });
    expect(failure).toMatchObject({ failureClass: 'state', message: expect.stringContaining('duplicate rows') });
  });

  it.concurrent('kills a script and its children when the attempt is stopped', async () => {
    const [aborter, pids] = [new AbortController(), join(tempFolder(), 'pids')];
    const files = { 'scripts/a.sh': 'sleep 600 & echo $$ $! > "$1"; wait' };
    const done = play(calling('run_script', { path: 'a.sh', args: [pids] }), {
      files,
      definition,
      signal: aborter.signal,
    });
    const started = await eventually(() => /(\d+) (\d+)\n/.exec(readFileSync(pids, 'utf8')).slice(1));
    aborter.abort(new Error('cancelled'));
    expect((await done).failure.message).toBe('cancelled');
    expect(started.filter(isAlive)).toEqual([]);
  });
});

describe('MCP', () => {
  let listener, url;
  beforeAll(async () => {
    listener = spawn(process.execPath, [SERVER, 'http', SECRET]);
    url = `http://127.0.0.1:${Number(await once(listener.stdout, 'data'))}/mcp`;
  });
  afterAll(() => void listener.kill());

  const servers = {
    stdio: () => ({ command: [process.execPath, SERVER] }),
    HTTP: () => ({ url, headers: { Authorization: 'Bearer ${TOKEN}' } }),
  };
  const run = (server, script, more = {}) =>
    play(script, { definition: { tools: { mcp: { sums: server } }, ...more } });

  describe.each(['stdio', 'HTTP'])('over %s', (transport) => {
    it('calls a real server, and only the tools that are listed', async () => {
      const [add, done] = calling('sums__add', { a: 2, b: 3 }, { a: 'two' });
      const crash = { tools: [{ name: 'sums__crash', input: {} }] };
      const { results, provider, steps } = await run({ ...servers[transport](), only: ['add'] }, [crash, add, done]);
      expect(provider.calls[0].body.tools.map(({ name }) => name)).toEqual(['read_file', 'sums__add']);
      expect(steps.find(({ kind }) => kind === 'repair').text).toContain('no tool named "sums__crash"');
      expect(results).toEqual(['5', expect.stringMatching(/^!.*Invalid/)]);
    });

    it('stops at an answer that is over the limit', async () => {
      const { failure } = await run(servers[transport](), calling('sums__flood', {}));
      expect(failure).toMatchObject({ failureClass: 'tool', message: expect.stringContaining('10485760 bytes') });
    });
  });

  it('gives a stdio server a clean environment, and ends it with its children', async () => {
    process.env.OF_THE_EXECUTOR = 'yes';
    const server = { command: [process.execPath, SERVER, '$HOME; a b'], env: { KEY: '${TOKEN}' } };
    const tools = ['sums__surroundings', 'sums__fork'].map((name) => ({ name, input: {} }));
    const { results } = await run(server, [{ tools }, { text: 'Done.' }], { env: { OF_THE_RUNNER: 'yes' } });
    const [{ env, argv }, pids] = results.map((text) => JSON.parse(text));
    expect([argv, env.KEY]).toEqual([['$HOME; a b'], '***']);
    expect(Object.keys(env).filter((name) => /^OF_|WORD/.test(name))).toEqual([]);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  it.each([
    ['a server that dies', () => servers.stdio(), /sums failed: .*3/],
    ['a program that is missing', () => ({ command: ['no-such-server'] }), /no-such-server.*not found/],
    ['a tool that is missing', () => ({ ...servers.HTTP(), only: ['mul'] }), /has no tool mul/],
    ['a refused token', () => ({ url, headers: { Authorization: 'x${TOKEN}' } }), /answered 401 \(credential: TOKEN/],
  ])('stops at %s', async (_, server, message) => {
    const { failure } = await run(server(), calling('sums__crash', {}));
    expect(failure).toMatchObject({ failureClass: 'tool', message: expect.stringMatching(message) });
  });
});
