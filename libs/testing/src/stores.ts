// Looks straight into the two servers, as their administrator can.
import { connect, type NatsConnection, type NatsError } from 'nats';
import { Client } from 'pg';

/** Runs `work` on a connection of its own. */
export async function withSession<T>(databaseUrl: string, work: (client: Client) => Promise<T>): Promise<T> {
  const client = new Client(databaseUrl);
  await client.connect();
  return work(client).finally(() => client.end());
}

export function sql<Row extends object>(databaseUrl: string, text: string, values?: unknown[]): Promise<Row[]> {
  return withSession(databaseUrl, async (client) => (await client.query<Row>(text, values)).rows);
}

/** Connects with the credentials in a URL, or as the feed user. */
export function connectNats(to: string | { url: string; user: string; password: string }): Promise<NatsConnection> {
  if (typeof to !== 'string') return connect({ servers: to.url, user: to.user, pass: to.password, reconnect: false });
  const { host, username, password } = new URL(to);
  return connectNats({ url: host, user: username, password });
}

/** Every message that a stream holds, in order. It consumes none. */
export async function streamMessages(natsUrl: string, stream: string): Promise<{ subject: string; text: string }[]> {
  const connection = await connectNats(natsUrl);
  try {
    const { streams } = await connection.jetstreamManager();
    const { state } = await streams.info(stream);
    const messages = [];
    for (let seq = state.first_seq; state.messages > 0 && seq <= state.last_seq; seq++) {
      // The broker's own list of deleted messages is not complete for a memory stream.
      const message = await streams.getMessage(stream, { seq }).catch((error: NatsError) => {
        if (error.api_error?.code !== 404) throw error;
      });
      if (message) messages.push({ subject: message.subject, text: message.string() });
    }
    return messages;
  } finally {
    await connection.close();
  }
}
