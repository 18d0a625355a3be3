import { Database } from '#libs/event-log';
import { startPostgres } from '#libs/testing';
import { MOVED_PREFIX, SecretStore } from '.';

let postgres, database, store;

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
  store = new SecretStore(database, 'the installation');
});
beforeEach(() => database.query('delete from secrets'));
afterEach(() => jest.restoreAllMocks());
afterAll(async () => {
  await database.close();
  await postgres.stop();
});

it('gives another process the newest value, exactly', async () => {
  const values = { EMPTY: '', ODD: ' é😀\0\r\n', LONG: 'x'.repeat(65_536) };
  await store.set('ODD', 'old');
  await store.setAll(new Map(Object.entries(values)));
  expect(Object.fromEntries(await new SecretStore(database, 'the installation').values())).toEqual(values);
});

it('stores only ciphertext, which differs each time', async () => {
  const sealed = async () => {
    await store.set('A', 'hunter2');
    return (await database.query('select sealed from secrets'))[0].sealed;
  };
  const first = await sealed();
  expect(first.includes('hunter2')).toBe(false);
  expect(first.equals(await sealed())).toBe(false);
});

it('names the cause under another installation secret, until the value is set again', async () => {
  const other = new SecretStore(database, 'another installation');
  await store.set('A', 'one');
  await expect(other.values()).rejects.toThrow('The secret A was saved under another MIDWATCH_SECRET');
  await other.set('A', 'two');
  expect((await other.values()).get('A')).toBe('two');
});

it('does not open a value under another name', async () => {
  await store.set('A', 'one');
  await database.query("update secrets set name = 'B'");
  await expect(store.values()).rejects.toThrow('The secret B');
});

it('lists names by the page, and removes one', async () => {
  for (const name of ['C', 'A', 'B', 'D']) await store.set(name, 'value');
  expect([await store.remove('B'), await store.remove('B')]).toEqual([true, false]);
  expect(await store.list('A', 1)).toEqual([{ name: 'C', updated_at: expect.any(String) }]);
});

it("looks in the store, then in the environment, but never at Midwatch's own variables", async () => {
  const own = { MIDWATCH_SECRET: 'x', MIDWATCH_TOKEN: 'x', DATABASE_URL: 'x', NATS_URL: 'x' };
  await store.set('A', 'stored');
  jest.replaceProperty(process, 'env', { ...process.env, ...own, A: 'inherited', B: 'inherited' });
  const lookup = await store.lookup();
  expect(['A', 'B'].map(lookup)).toEqual(['stored', 'inherited']);
  expect([...Object.keys(own), 'toString'].filter(lookup)).toEqual([]);
});

it('names a moved value the same each time, and otherwise in another installation', () => {
  const name = store.nameFor('one');
  expect(name).toMatch(new RegExp(`^${MOVED_PREFIX}[0-9A-F]{16}$`));
  expect(store.nameFor('one')).toBe(name);
  expect([store.nameFor('two'), new SecretStore(database, 'another').nameFor('one')]).not.toContain(name);
});
