import { Client, type QueryArrayConfig } from 'pg';
import { within } from './deadline';
import type { Surroundings } from './surroundings';

const MOST_BYTES = 1024 * 1024;

/** The rows of one statement, in a read-only transaction on a connection of its own. */
export function readRows(
  address: string,
  text: string,
  surroundings: Surroundings,
  timeoutMs: number,
): Promise<unknown[][]> {
  return within(timeoutMs, async (signal) => {
    const client = new Client({ connectionString: urlOf(address, surroundings), application_name: 'midwatch check' });
    client.on('error', () => undefined);
    signal.addEventListener('abort', () => client.connection.stream.destroy());
    await client.connect();
    let bytes = 0;
    const { stream } = client.connection;
    stream.on('data', ({ length }: Buffer) => {
      if ((bytes += length) > MOST_BYTES) stream.destroy(new Error('an answer of over 1 MiB, instead of one number'));
    });
    await client.query(`begin read only; set local statement_timeout = ${timeoutMs}`);
    // The extended protocol takes one statement only, so none can end the transaction and then write.
    const query = { text, rowMode: 'array', queryMode: 'extended' } as QueryArrayConfig;
    const { rows } = await client.query<unknown[]>(query);
    await client.query('rollback');
    await client.end();
    return rows;
  });
}

/** As for the job itself, PGUSER and PGPASSWORD stand in for what the URL leaves out. */
function urlOf(address: string, surroundings: Surroundings): string {
  const text = surroundings.expand(address);
  // The driver takes anything else as a database on its default host.
  if (!/^postgres(ql)?:\/\//i.test(text)) throw new Error('its address is not a postgres:// URL');
  const url = URL.parse(text);
  if (!url) return text;
  url.username ||= encodeURIComponent(surroundings.variable('PGUSER') ?? '');
  url.password ||= encodeURIComponent(surroundings.variable('PGPASSWORD') ?? '');
  return url.href;
}
