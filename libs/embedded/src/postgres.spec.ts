import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from 'pg';
import { eventually, startPostgres, tempFolder } from '#libs/testing';
import { ClaimedFolder, databaseUrl, onFreePort, preparePostgres } from './embedded';

async function query(url, sql, values = undefined) {
  const client = new Client(url);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

describe('a private PostgreSQL', () => {
  let folder, server, child, url;
  const start = () =>
    onFreePort('127.0.0.1', [], async (port) => {
      const launch = server.launch(port);
      await launch.ready;
      child = launch.child;
      url = databaseUrl({ ...folder.stored, postgres_port: port });
    });
  const stop = () => child.stop(server.stopSignal, 60_000);

  beforeAll(async () => {
    // Under a 0700 parent, with a path too long for a socket.
    folder = await ClaimedFolder.claim(join(tempFolder(), `it's a "größe" ${'x'.repeat(110)}`));
    server = await preparePostgres(folder, { env: process.env, say: () => undefined });
    await start();
  });
  afterAll(stop);

  it('is durable, on loopback, in UTF-8 and the C locale', async () => {
    const settings = ['fsync', 'listen_addresses', 'server_encoding'].map(
      (name) => `current_setting('${name}') ${name}`,
    );
    expect(await query(url, `SELECT ${settings}, datcollate FROM pg_database WHERE datname = 'midwatch'`)).toEqual([
      { fsync: 'on', listen_addresses: '127.0.0.1', server_encoding: 'UTF8', datcollate: 'C' },
    ]);
  });

  it('refuses a wrong password', async () => {
    await expect(query(url.replace(folder.stored.postgres_password, 'wrong'), 'SELECT 1')).rejects.toThrow('password');
  });

  it('keeps its folder private', () => {
    for (const dir of [folder.dir, join(folder.dir, 'postgres')]) expect(statSync(dir).mode & 0o777).toBe(0o700);
  });

  it("keeps a failed statement's values out of its log", async () => {
    await expect(query(url, 'SELECT $1::int', ['hunter2'])).rejects.toThrow('hunter2');
    await query(url, 'SELECT pg_reload_conf()');
    const log = () => readFileSync(join(folder.dir, 'logs/postgres.log'), 'utf8');
    await eventually(() => expect(log()).toMatch('reloading'));
    expect(log()).not.toMatch('hunter2');
  });

  it('starts although its old pid is now another process', async () => {
    const pidFile = join(folder.dir, 'postgres/postmaster.pid');
    const stale = readFileSync(pidFile, 'utf8').replace(/^\d+/, String(process.ppid));
    await stop();
    writeFileSync(pidFile, stale);
    await start();
    expect(await query(url, 'SELECT 1 one')).toEqual([{ one: 1 }]);
  });

  it('refuses a program of another major version than its files', async () => {
    const other = await ClaimedFolder.claim(tempFolder());
    mkdirSync(join(other.dir, 'postgres'));
    writeFileSync(join(other.dir, 'postgres/PG_VERSION'), '99\n');
    const env = { MIDWATCH_POSTGRES_BIN: dirname(folder.stored.postgres_program) };
    await expect(preparePostgres(other, { env, say: () => undefined })).rejects.toThrow(
      'does not lead to PostgreSQL 99',
    );
  });
});

it('keeps what was committed through a crash', async () => {
  const postgres = await startPostgres();
  const url = await postgres.createDatabase();
  await query(url, 'CREATE TABLE kept AS SELECT 42 answer');
  await postgres.crash();
  await expect(query(url, 'SELECT 1')).rejects.toThrow('ECONNREFUSED');
  await postgres.start();
  expect(await query(url, 'TABLE kept')).toEqual([{ answer: 42 }]);
  await postgres.stop();
});
