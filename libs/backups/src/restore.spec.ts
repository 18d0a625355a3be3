import { join } from 'node:path';
import { Database } from '#libs/event-log';
import { STREAM_KINDS } from '#libs/host';
import { SecretStore } from '#libs/secrets';
import { sql, startPostgres } from '#libs/testing';
import { readHeader, restoreBackup } from '.';

/** Written by version 0.1.0. Every later version must restore it, so it is never made again. */
const file = join(__dirname, '../test/version-1.backup');
let postgres;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

it('restores a stored backup of the first format', async () => {
  const url = await postgres.createDatabase();
  expect(await restoreBackup({ url, file, kinds: STREAM_KINDS })).toMatchObject({ lost_runs: 2, left_out: [] });
  const database = new Database(url);
  const ends = await database.query(
    `select data ->> 'run_id' as run, data ->> 'status' as status from events where type = 'runner.completed' order by 1`,
  );
  const secrets = await new SecretStore(database, (await readHeader(file)).credentials.secret).values();
  await database.close();
  expect(ends).toEqual([
    { run: 'run_1', status: 'succeeded' },
    { run: 'run_2', status: 'lost' },
    { run: 'run_3', status: 'lost' },
  ]);
  expect([...secrets]).toEqual([['LEDGER_TOKEN', 'an example']]);
});

it('leaves not even a schema when its last step fails', async () => {
  const url = await postgres.createDatabase();
  const beforeCommit = () => {
    throw new Error('The disk is full.');
  };
  await expect(restoreBackup({ url, file, kinds: STREAM_KINDS, beforeCommit })).rejects.toThrow('disk is full');
  expect(await sql(url, "select tablename from pg_tables where schemaname in ('public', 'read_models')")).toEqual([]);
});

it("refuses a database with another program's rows", async () => {
  const url = await postgres.createDatabase();
  await sql(url, 'create table sessions as select 1 as id');
  await expect(restoreBackup({ url, file, kinds: STREAM_KINDS })).rejects.toThrow('"sessions" has rows');
  expect(await sql(url, 'select id from sessions')).toEqual([{ id: 1 }]);
});
