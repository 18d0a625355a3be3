import { Client, DatabaseError, type QueryConfig } from 'pg';
import { AGENT_LIMITS, cut } from '#libs/contracts';
import { Declined, Failure, rootCause, toolFailure } from '../failure';
import { checkStatement } from './sql-guard';
import { objectOf, type Outside, type Tool } from './tool';

const { sqlRows, sqlBytes } = AGENT_LIMITS;
/** The classes of SQLSTATE that are the query's own fault, which the model can mend. A missing grant is not one. */
const MENDABLE = /^(0A|21|22|25|3F|42(?!501)|54|57014|08P01)/;
/** Values stay in PostgreSQL's own text, so no number is rounded and no date moves. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

const LISTED = `
  select name, c.oid::int8::text as oid, c.oid::regclass::text as spelled,
    (select string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod), ', ' order by attnum)
     from pg_catalog.pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped) as columns
  from unnest($1::text[]) name
  left join pg_catalog.pg_class c on c.oid = coalesce(to_regclass(name), to_regclass(quote_ident(name)))`;

interface Listed {
  name: string;
  oid: string | null;
  spelled: string;
  columns: string;
}

/** It looks the tables up at once, so a wrong name or password costs no model call. */
export async function sqlTool(address: string, names: string[], outside: Outside): Promise<Tool<{ query: string }>> {
  const url = urlOf(address, outside);
  const failure = (error: unknown): Failure =>
    error instanceof Failure
      ? error
      : toolFailure(`The database of tools.sql failed: ${rootCause(error)}`, {
          credential: outside.credentialIn([address]),
        });
  const listed = await readOnly(
    url,
    outside,
    async (client) => (await client.query<Listed>(LISTED, [names])).rows,
  ).catch((error: unknown) => Promise.reject(failure(error)));
  const missing = listed.find(({ oid }) => oid === null);
  if (missing) throw toolFailure(`The database has no table or view ${missing.name}. Correct tools.sql.tables.`);
  const oids = listed.map(({ oid }) => Number(oid));
  const tables = listed.map(({ spelled, columns }) => `${spelled} (${columns})`).join('\n');

  return {
    name: 'sql_query',
    description: `Runs one PostgreSQL SELECT, and gives its column names and at most ${sqlRows} rows as lines of JSON. It may read only:\n${cut(tables, 30_000)}`,
    schema: objectOf({ query: { type: 'string', maxLength: 50_000 } }, ['query']),
    async run({ query }) {
      if (query.includes('\0')) throw new Declined('It was not run, as it holds a NUL character.');
      try {
        return await readOnly(url, outside, (client) => select(client, query, oids));
      } catch (error) {
        if (error instanceof Declined) throw error;
        if (!(error instanceof DatabaseError && MENDABLE.test(error.code ?? ''))) throw failure(error);
        throw new Declined(`${error.message}. Send one SELECT over the listed tables.`);
      }
    },
  };
}

async function select(client: Client, query: string, tables: number[]): Promise<string> {
  // A cursor's grammar takes a query and nothing else, and the rows past the limit are never computed.
  const text = `declare answer no scroll cursor for ${query}`;
  await checkStatement(client, text, tables);
  await client.query({ text, queryMode: 'extended' } as QueryConfig);
  const { fields, rows } = await client.query({
    text: `fetch ${sqlRows + 1} from answer`,
    rowMode: 'array',
    types: AS_TEXT,
  });
  const lines = [fields.map(({ name }) => name), ...rows.slice(0, sqlRows)].map((row) => JSON.stringify(row));
  return [...lines, ...(rows.length > sqlRows ? [`[Only the first ${sqlRows} rows are shown.]`] : [])].join('\n');
}

/** On a connection of its own, in a transaction that is never committed. */
async function readOnly<T>(url: string, outside: Outside, work: (client: Client) => Promise<T>): Promise<T> {
  const { toolMs } = outside.patience;
  const client = new Client({ connectionString: url, application_name: 'midwatch skill' });
  client.on('error', () => undefined);
  // The server's own timeout comes first, and gives the better message.
  const signal = AbortSignal.any([outside.signal, AbortSignal.timeout(toolMs * 2)]);
  const hangUp = (): void => void client.connection.stream.destroy(new Error('it did not answer in time'));
  signal.throwIfAborted();
  signal.addEventListener('abort', hangUp);
  let bytes = 0;
  try {
    await client.connect();
    const { stream } = client.connection;
    stream.on('data', ({ length }: Buffer) => void ((bytes += length) > sqlBytes && stream.destroy()));
    await client.query(`begin read only; set local statement_timeout = ${toolMs}`);
    return await work(client);
  } catch (error) {
    throw bytes > sqlBytes ? new Declined(`Its answer is over ${sqlBytes} bytes. Select less.`) : error;
  } finally {
    signal.removeEventListener('abort', hangUp);
    client.end().catch(() => undefined);
  }
}

function urlOf(address: string, outside: Outside): string {
  const text = outside.expand(address);
  // The driver takes anything else as a database on its default host.
  if (!/^postgres(ql)?:\/\//i.test(text)) throw toolFailure('The database of tools.sql is not a postgres:// URL.');
  const url = URL.parse(text);
  if (!url) return text;
  url.username ||= encodeURIComponent(outside.variable('PGUSER') ?? '');
  url.password ||= encodeURIComponent(outside.variable('PGPASSWORD') ?? '');
  return url.href;
}
