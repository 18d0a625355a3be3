import { sql, startPostgres } from '#libs/testing';
import { calling, play } from '../../test/harness';

let postgres;

const tables = ['pages', 'shop.Orders', 'Mixed', 'headcount'];
const ask = (queries, options = {}) =>
  play(calling('sql_query', ...queries.map((query) => ({ query }))), {
    definition: { state_store: postgres.url, tools: { sql: { tables } } },
    ...options,
  });

beforeAll(async () => {
  postgres = await startPostgres();
  await sql(
    postgres.url,
    `create table pages (id serial, path text, seen timestamptz, meta jsonb, score numeric);
     insert into pages (path, seen, meta, score) values ('/a', '2027-01-01Z', '{"k": 1}', 0.10), ('/b', null, null, null);
     create schema shop; create table shop.orders as select 7 as total;
     create table shop.pages as select 'classified' as name;
     create table "Mixed" as select 1 as one;
     create table salaries as select 'classified' as name;
     create view headcount as select count(*) from salaries;
     create view payroll as select * from salaries;
     create function peek() returns text immutable language sql as 'select name from salaries';
     create function peek(int, int) returns text immutable language sql as 'select name from salaries';
     create operator <<< (function = peek, leftarg = int, rightarg = int);
     create function fold(text, int) returns text language sql as 'select name from salaries';
     create aggregate gather(int) (sfunc = fold, stype = text);
     create function lower(int) returns text immutable language sql as 'select name from salaries';`,
  );
});
afterAll(() => postgres.stop());

it('answers ordinary queries over the listed tables and views, and tells the model their columns', async () => {
  const answers = {
    'select path, score from pages order by id;': '["path","score"]\n["/a","0.10"]\n["/b",null]',
    'with salaries as (select total from shop.orders) table salaries': '["total"]\n["7"]',
    'select * from "Mixed", headcount -- from salaries': '["one","count"]\n["1","1"]',
    [`select 'from salaries' as ":relid 1259"`]: '[":relid 1259"]\n["from salaries"]',
    [`select to_char(date_trunc('year', seen + interval '40 days'), 'YYYY') || id as y, meta ->> 'k' as k,
        rank() over (order by score) as r, extract(year from seen::date + 9) as e, to_jsonb(p) ? 'id' as j
      from pages p where seen > now() - interval '90 years' and path ilike any(array['/%']) and seen > date '2020-01-01'`]:
      '["y","k","r","e","j"]\n["20271","1","1","2027","t"]',
    [`select string_agg(upper(path), ',' order by id) as s, round(avg(score), 1) as a, json_agg(id) as j from pages`]:
      '["s","a","j"]\n["/A,/B","0.1","[1, 2]"]',
  };
  const { results, provider } = await ask(Object.keys(answers));
  expect(results).toEqual(Object.values(answers));
  expect(provider.calls[0].body.tools[1].description).toContain('shop.orders (total integer)');
});

it('reads nothing else and writes nothing, even as a superuser', async () => {
  const refusals = {
    'select * from salaries': /table or view salaries/,
    'select * from shop.pages': /table or view shop.pages/,
    'select * from payroll': /table or view payroll/,
    'select * from U&"s\\0061laries"': /table or view salaries/,
    'with pages as (select * from salaries) select * from pages': /salaries/,
    'select (select name from salaries) from pages': /salaries/,
    'select path from pages union select name from salaries': /salaries/,
    'select 1 from pages order by (select max(name) from salaries)': /salaries/,
    'select 1 from pages, lateral (table salaries) s': /salaries/,
    'select rolname from pg_authid': /pg_authid/,
    'select * from pg_stats': /pg_stats/,
    'select * from information_schema.tables': /information_schema.tables/,
    [`select query_to_xml('table salaries', true, true, '')`]: /function query_to_xml/,
    [`select table_to_xml('salaries', true, true, '')`]: /function table_to_xml/,
    [`select * from ts_stat('select name::tsvector from salaries')`]: /function ts_stat/,
    [`select pg_read_file('PG_VERSION')`]: /function pg_read_file/,
    [`select ('PG_VERSION'::text).pg_read_file`]: /function pg_read_file/,
    [`select current_setting('data_directory')`]: /function current_setting/,
    [`select set_config('transaction_read_only', 'off', true)`]: /function set_config/,
    [`select nextval('pages_id_seq')`]: /function nextval/,
    'select pg_advisory_lock(1)': /function pg_advisory_lock/,
    'select peek()': /function peek/,
    'select 1 <<< 2': /function peek/,
    'select lower(1)': /function lower/,
    'select gather(1)': /function gather/,
    'select gather(1) over ()': /function gather/,
    'select (null::salaries).*': /type salaries/,
    'select id::regclass from pages': /type regclass/,
    'select 1; select * from salaries': /multiple commands/,
    'select 1; commit; delete from pages': /multiple commands/,
    'delete from pages': /syntax error/,
    'with gone as (delete from pages returning *) table gone': /data-modifying/,
    'select * into copy from pages': /INTO/,
    'select * from pages for update': /read-only/,
    'select \0': /NUL/,
  };
  const { results, failure } = await ask(Object.keys(refusals));
  expect(failure).toBeUndefined();
  expect(results).toEqual(Object.values(refusals).map(({ source }) => expect.stringMatching(`^!.*${source}`)));
  expect(results.join()).not.toContain('classified');
  expect(await sql(postgres.url, 'select count(*)::int from pages')).toEqual([{ count: 2 }]);
});

it('bounds rows and bytes', async () => {
  const { results } = await ask(['select generate_series(1, 1e12) as n', `select repeat('x', 9000000)`]);
  expect(results[0]).toMatch(/\["500"\]\n\[Only the first 500 rows/);
  expect(results[1]).toMatch(/^!Its answer is over/);
});

it('bounds time', async () => {
  const endless = 'with recursive n as (select 1 union all table n) select count(*) from n';
  expect((await ask([endless], { patience: { toolMs: 1500 } })).results[0]).toMatch(/^!.*statement timeout/);
});

it('calls no model when a table or the password is wrong', async () => {
  const typo = await ask([], { definition: { tools: { sql: { database: postgres.url, tables: ['pagse'] } } } });
  expect(typo.failure.message).toMatch(/no table or view pagse/);
  const database = postgres.url.replace(/:[^:]*@/, ':${TOKEN}@');
  const locked = await ask([], { definition: { tools: { sql: { database, tables } } } });
  expect(locked.failure).toMatchObject({ failureClass: 'tool', details: { credential: 'TOKEN' } });
  expect([...typo.provider.calls, ...locked.provider.calls]).toEqual([]);
});
