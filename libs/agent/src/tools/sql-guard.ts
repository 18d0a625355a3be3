// Decides what a query touches from PostgreSQL's own parse tree, in which each name is already resolved to an object.
import type { Client, Connection, Submittable } from 'pg';
import { Declined, toolFailure } from '../failure';

/**
 * Built-in functions that are not immutable only because they depend on the clock, a setting or a type's text form.
 * Those that read tables, files, settings or the catalog, or that change anything, are all outside this list.
 */
const HARMLESS = [
  '(date|time|timetz|timestamp|timestamptz|interval)(_\\w+)?',
  'now|age|extract|timezone|overlaps|make_timestamptz|(clock|statement|transaction)_timestamp|generate_series',
  'to_(char|date|timestamp|number|jsonb?|tsvector)|(array|row)_to_json|jsonb?_\\w+',
  '(|plain|phrase|websearch_)to_tsquery|ts_headline|ts_match_t[tq]',
  'concat|concat_ws|format|textanycat|anytextcat|array_to_string|quote_literal|quote_nullable|length',
  'convert_from|convert_to|money|numeric|random|enum_(first|last|range)|bernoulli|system',
].join('|');

/** Objects below this number came with PostgreSQL. */
const FIRST_USER_OID = 16_384;

const OFFENDERS = `
  select 'the table or view ' || oid::regclass as what from pg_catalog.pg_class where oid = any($1) and oid <> all($2)
  union all
  select 'the function ' || proname from pg_catalog.pg_proc where oid = any($3) and not case
    when oid < ${FIRST_USER_OID} then provolatile = 'i' or proname ~ '^(${HARMLESS})$'
    else provolatile = 'i' and prolang = (select oid from pg_catalog.pg_language where lanname = 'c') end
  union all
  select 'the type ' || t.oid::regtype from pg_catalog.pg_type t
    join pg_catalog.pg_type e on e.oid = t.oid or e.typarray = t.oid
    left join pg_catalog.pg_class c on c.oid = e.typrelid
  where t.oid = any($4) and (c.relkind <> 'c' and c.oid <> all($2)
    or e.oid < ${FIRST_USER_OID} and e.typname ~ '^(reg(?!config)|aclitem)')`;

/**
 * Throws `Declined` unless a statement reads only these tables, through functions that can read nothing else.
 * It must run in the transaction that then runs the statement, whose locks keep each name's meaning.
 */
export async function checkStatement(client: Client, text: string, tables: number[]): Promise<void> {
  const tree = await parseTreeOf(client, text);
  // A space inside a name or an alias is escaped in the tree, and a literal is a list of bytes. Neither can hide a field.
  const oidsOf = (field: string): string[] => [
    ...new Set([...tree.matchAll(new RegExp(`:${field}\\s+(\\d+)`, 'g'))].map(([, oid]) => oid as string)),
  ];
  const { rows } = await client.query<{ what: string }>(OFFENDERS, [
    oidsOf('relid'),
    tables,
    oidsOf('(?:funcid|opfuncid|aggfnoid|winfnoid|tsmhandler)'),
    oidsOf('(?:consttype|resulttype|funcresulttype|row_typeid|array_typeid)'),
  ]);
  if (rows.length > 0) throw new Declined(`It was not run, as it uses ${rows.map(({ what }) => what).join(', ')}.`);
}

/** The tree is printed after names are resolved and before views are expanded, and nothing is planned or run. */
async function parseTreeOf(client: Client, text: string): Promise<string> {
  await client.query(
    'set local debug_pretty_print = off; set local client_min_messages = log; set local debug_print_parse = on',
  );
  const trees: string[] = [];
  const listen = ({ detail }: { detail?: string }): void => void (detail?.startsWith('{QUERY') && trees.push(detail));
  client.on('notice', listen);
  try {
    await parseOnly(client, text);
  } finally {
    client.off('notice', listen);
  }
  await client.query('set local debug_print_parse = off');
  if (!trees.some((tree) => tree.includes('{DECLARECURSOR')))
    throw toolFailure(
      'The database gave no parse tree, so no query can be checked. tools.sql needs PostgreSQL itself.',
    );
  return trees.join(' ');
}

/** The protocol's Parse message by itself. It takes one statement only. */
function parseOnly(client: Client, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const parse = {
      submit(connection: Connection): void {
        connection.parse({ name: '', text, types: [] }, false);
        connection.sync();
      },
      handleError: reject,
      handleReadyForQuery: () => resolve(),
    };
    client.query(parse as Submittable);
  });
}
