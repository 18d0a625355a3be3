import { Client, Pool, types, type ClientBase, type ClientConfig, type QueryConfig, type QueryResultRow } from 'pg';
import { once } from '#libs/platform';
import { migrate } from './migrate';
import { fromDriver } from './outage';
import { Quiet } from './quiet';

/** Something that runs SQL: the pool, or one connection. */
export interface Sql {
  readonly quiet?: Quiet;
  query<Row extends QueryResultRow>(statement: string | QueryConfig, values?: unknown[]): Promise<Row[]>;
}

// Positions and counts stay far below 2^53.
types.setTypeParser(types.builtins.INT8, Number);

/** What the services' connections call themselves. */
export const APPLICATION = 'midwatch';

export function sqlOn(client: Pool | ClientBase): Sql {
  return {
    async query<Row extends QueryResultRow>(statement: string | QueryConfig, values?: unknown[]): Promise<Row[]> {
      try {
        return (await client.query<Row>(statement, values)).rows;
      } catch (error) {
        throw fromDriver(error);
      }
    },
  };
}

/** A connection of its own, for what belongs to a session: LISTEN, locks, and long work. */
export interface Session extends Sql {
  readonly client: Client;
  /** Aborts when the connection ends, for whatever reason. */
  readonly ended: AbortSignal;
  end(): void;
}

function configFor(url: string, application_name: string): ClientConfig {
  return {
    connectionString: url,
    application_name,
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // A frozen process must not keep a row locked.
    idle_in_transaction_session_timeout: 20_000,
  };
}

/** Connects without migrating. `purpose` is what the server lists as the application's name. */
export async function openSession(url: string, purpose = APPLICATION): Promise<Session> {
  const client = new Client(configFor(url, purpose));
  const ending = new AbortController();
  const end = (): void => {
    if (!ending.signal.aborted) client.end().catch(() => undefined);
    ending.abort();
  };
  client.on('error', end).on('end', end);
  await client.connect().catch((error: unknown) => Promise.reject(fromDriver(error)));
  return { ...sqlOn(client), client, ended: ending.signal, end };
}

/** The installation's PostgreSQL. It connects and migrates at first use, so a process can start while it is away. */
export class Database implements Sql {
  readonly quiet = new Quiet();
  readonly ready = once(() => this.prepare());
  private readonly pool: Pool;
  private readonly pooled: Sql;

  constructor(readonly url: string) {
    this.pool = new Pool({ ...configFor(url, APPLICATION), max: 8, idleTimeoutMillis: 30_000, query_timeout: 60_000 });
    // The pool drops a broken connection by itself, and the next query reports the outage.
    this.pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
    this.pooled = sqlOn(this.pool);
  }

  async query<Row extends QueryResultRow>(statement: string | QueryConfig, values?: unknown[]): Promise<Row[]> {
    await this.ready();
    return this.pooled.query<Row>(statement, values);
  }

  async transaction<T>(work: (sql: Sql) => Promise<T>, begin = 'begin'): Promise<T> {
    await this.ready();
    const client = await this.pool.connect().catch((error: unknown) => Promise.reject(fromDriver(error)));
    try {
      const result = await inTransaction(sqlOn(client), work, begin);
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  async session(): Promise<Session> {
    await this.ready();
    return openSession(this.url);
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async prepare(): Promise<void> {
    const session = await openSession(this.url);
    try {
      await migrate(session, this.url);
    } finally {
      session.end();
    }
  }
}

/** After a failure the transaction is left open: the caller drops the connection. */
export async function inTransaction<T>(sql: Sql, work: (sql: Sql) => Promise<T>, begin = 'begin'): Promise<T> {
  await sql.query(begin);
  const result = await work(sql);
  await sql.query('commit');
  return result;
}
