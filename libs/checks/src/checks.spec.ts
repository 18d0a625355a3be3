import { once } from 'node:events';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Commands } from '#libs/commands';
import { definitionOf, sql, startPostgres, tempFolder } from '#libs/testing';
import { captureCommand, checkReadiness, count, readFlag, surroundingsOf } from '.';

const secrets = new Map([['TOKEN', 'hunter2-hunter2']]);
const dir = tempFolder();
const commands = new Commands();
const requests = [];
// Its path is the status to give, or where to redirect to.
const server = createServer(({ method, url, headers }, response) => {
  requests.push({ method, url, authorization: headers.authorization });
  if (url === '/hang') return;
  if (url.startsWith('/to/')) return response.writeHead(302, { location: url.slice(3) }).end();
  response.writeHead(parseInt(url.slice(1))).end();
});
let base;
let postgres;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  base = `http://127.0.0.1:${server.address().port}`;
  postgres = await startPostgres();
  await sql(postgres.url, 'create table rows as select generate_series(1, 3) as n');
});
afterEach(() => delete process.env.MIDWATCH_CHECK_TIMEOUT_MS);
afterAll(async () => {
  server.close().closeAllConnections();
  await Promise.all([postgres?.stop(), commands.close()]);
});

const job = (keys = {}) => definitionOf('job', { shell: 'bash -o pipefail', cwd: dir, ...keys });
const around = (keys) => surroundingsOf(job(keys), secrets);
const ready = async (keys) => checkReadiness(job(keys), await around(keys));
const flag = async (kill_switch) => readFlag(job({ kill_switch }), await around());
const capture = (command, keys = {}, ms = 60_000) => captureCommand(commands, job(keys), command, secrets, ms);
const counted = async (counter, since?) => {
  const definition = job({ state_store: postgres.url });
  return count(counter, { commands, definition, secrets, surroundings: await around(), since });
};
const failure = (text) => ({ ok: false, error: expect.stringContaining(text) });

describe('surroundings', () => {
  it('prefers the env_file to a secret, and masks what it handed out', async () => {
    writeFileSync(join(dir, '.env'), 'TOKEN=from-the-file\r\n');
    const { expand, variable, mask } = await around({ env_file: join(dir, '.env'), env: { KEY: 'k-${TOKEN}' } });
    expect([expand('a ${TOKEN}'), variable('KEY'), variable('NONE')]).toEqual([
      'a from-the-file',
      'k-from-the-file',
      undefined,
    ]);
    expect(mask('from-the-file hunter2-hunter2 postgres://u:pw@h/d')).toBe('*** *** postgres://u:***@h/d');
    expect(() => expand('${NONE}')).toThrow('midwatch secrets set NONE');
  });

  it('names a missing env_file, rather than use another value', async () => {
    const { expand } = await around({ env_file: join(dir, 'absent.env') });
    expect(() => expand('${TOKEN}')).toThrow('absent.env does not exist');
  });
});

describe('readiness', () => {
  const tool = (path) => ({
    credentials: [{ name: 'api', env: 'TOKEN' }],
    health: { readiness: [{ name: 'ledger', kind: 'tool', url: base + path, credential: 'api' }] },
  });

  it('sends a tool its credential, but not after a redirect', async () => {
    expect(await ready(tool('/to/204'))).toMatchObject([{ passed: true, dependency: 'tool', credential: 'api' }]);
    expect(requests.slice(-2)).toEqual([
      { method: 'HEAD', url: '/to/204', authorization: 'Bearer hunter2-hunter2' },
      { method: 'HEAD', url: '/204', authorization: undefined },
    ]);
  });

  it.each([
    ['/401', 'HTTP 401; expected 2xx'],
    ['/to/to/to/to/to/to/200', 'more than 5 redirects'],
    ['/${NONE}', '${NONE} has no value'],
  ])('fails for %s', async (path, detail) => {
    expect(await ready(tool(path))).toMatchObject([{ passed: false, detail: expect.stringContaining(detail) }]);
  });

  it('gives up on a model that hangs', async () => {
    process.env.MIDWATCH_CHECK_TIMEOUT_MS = '200';
    const results = await ready({ health: { readiness: [{ name: 'm', kind: 'model', url: `${base}/hang` }] } });
    expect(results).toMatchObject([{ passed: false, detail: 'GET on the model m failed: no answer in 0.2 s' }]);
  });

  it('asks the state store, and shows no password', async () => {
    expect(await ready({ state_store: postgres.url })).toMatchObject([{ passed: true, dependency: 'state_store' }]);
    const [result] = await ready({ state_store: Object.assign(new URL(postgres.url), { password: 'wrong-one' }).href });
    expect(result).toMatchObject({ passed: false, detail: expect.stringContaining('authentication failed') });
    expect(result.detail).not.toContain('wrong-one');
  });
});

describe('a flag', () => {
  it.each([
    ['/200', 'tripped'],
    ['/404', 'clear'],
    ['/403', 'unreadable'],
    ['/503', 'unreadable'],
    ['/to/200', 'unreadable'],
  ])('at a URL that gives %s is %s', async (path, state) => {
    expect(await flag(base + path)).toMatchObject({ state });
  });

  it('in a file is clear only while its folder is there', async () => {
    const url = `file://${dir}/flags/stop`;
    expect(await flag(url)).toEqual({ state: 'unreadable', cause: expect.stringContaining('flags does not exist') });
    mkdirSync(join(dir, 'flags'));
    expect(await flag(url)).toEqual({ state: 'clear' });
    writeFileSync(join(dir, 'flags/stop'), '');
    expect(await flag(url)).toEqual({ state: 'tripped' });
  });
});

describe('a helper command', () => {
  it('gives its stdout alone, unmasked', async () => {
    const captured = await capture(`echo noise >&2; echo "it's $KEY in $PWD"`, { env: { KEY: '${TOKEN}' } });
    expect(captured).toEqual({ ok: true, stdout: `it's hunter2-hunter2 in ${dir}\n` });
  });

  it('fails with a masked cause, at its time limit, and past 64 MiB', async () => {
    expect(await capture('echo "bad $KEY" >&2; exit 3', { env: { KEY: '${TOKEN}' } })).toEqual(failure('bad ***'));
    expect(await capture('sleep 100', {}, 200)).toEqual(failure('timed out'));
    expect(await capture('head -c 67108865 /dev/zero; sleep 100')).toEqual(failure('64 MiB'));
  });
});

describe('a count', () => {
  it.each([
    [{ sql: 'select count(*) from rows;' }, { ok: true, count: 3 }],
    [{ sql: 'select sum(n) from rows where n > 9' }, { ok: true, count: 0 }],
    [{ sql: 'select n from rows' }, failure('3 rows')],
    [{ sql: 'select generate_series(1, 1000000)' }, failure('over 1 MiB')],
    [{ sql: 'delete from rows returning 1' }, failure('read-only')],
    [{ sql: 'commit; delete from rows' }, failure('multiple commands')],
    [{ command: "printf ' 42\\r\\n'" }, { ok: true, count: 42 }],
    [{ command: 'true' }, failure('printed ""; expected one number')],
  ])('by %j', async (counter, expected) => {
    expect(await counted(counter)).toEqual(expected);
  });

  it('of files takes those in the window', async () => {
    for (const name of ['old.csv', 'new.csv', 'new.txt']) writeFileSync(join(dir, name), '');
    utimesSync(join(dir, 'old.csv'), 1000, 1000);
    expect(await counted({ files: `${dir}/*.csv` })).toEqual({ ok: true, count: 2 });
    expect(await counted({ files: `${dir}/*.csv` }, new Date(2_000_000))).toEqual({ ok: true, count: 1 });
  });
});
