import { escapeIdentifier } from 'pg';
import type { Sql } from '#libs/event-log';
import type { Table } from './format';

export const READ_MODELS = 'read_models';
/** COPY's text follows these, and the two ends may be set up differently. Long work must not be timed out. */
export const SESSION_SETTINGS = `set datestyle = iso; set intervalstyle = postgres; set client_encoding = utf8;
  set extra_float_digits = 3; set statement_timeout = 0; set idle_in_transaction_session_timeout = 0`;

/** Asks the database, so that a table which a later migration adds is in every backup without being listed. */
export function tablesIn(sql: Sql): Promise<Table[]> {
  return sql.query<Table>(
    `select nullif(nspname, current_schema())::text as schema, relname::text as table,
            array(select attname::text from pg_attribute
                  where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '' order by attnum) as columns
     from pg_class c join pg_namespace n on n.oid = relnamespace
     where relkind = 'r' and nspname in (current_schema(), $1) and relname <> 'migrations' and pg_has_role(relowner, 'usage')
     order by 1 nulls first, 2`,
    [READ_MODELS],
  );
}

export function nameOf({ schema, table }: Table): string {
  return (schema === null ? [table] : [schema, table]).map(escapeIdentifier).join('.');
}

export function withColumns(table: Table): string {
  return `${nameOf(table)} (${table.columns.map(escapeIdentifier).join(', ')})`;
}
