import { consumerName, EVENTS_STREAM, INBOX_PREFIX, SERVICES } from '#libs/contracts';
import { FEED_USER, LOOPBACK, OWN_USER, type Stored } from './installation';

const GIB = 1024 ** 3;
const RESERVED_CONSUMERS = [...SERVICES.map(consumerName), 'midwatch-checker', 'midwatch-digest', 'midwatch-ingest'];

/** Every subject that acts on one consumer of the feed. */
function consumerSubjects(consumer: string): string[] {
  const target = `${EVENTS_STREAM}.${consumer}`;
  return [
    ...['CREATE', 'DURABLE.CREATE', 'INFO', 'DELETE', 'MSG.NEXT'].map((verb) => `$JS.API.CONSUMER.${verb}.${target}`),
    `$JS.API.CONSUMER.CREATE.${target}.>`,
    `$JS.ACK.${target}.>`,
    `$JS.FC.${target}.>`,
  ];
}

const FEED_PERMISSIONS = {
  publish: {
    allow: [
      '$JS.API.INFO',
      '$JS.API.STREAM.NAMES',
      ...['STREAM.INFO', 'STREAM.MSG.GET', 'DIRECT.GET', 'CONSUMER.CREATE', 'CONSUMER.NAMES'].map(
        (verb) => `$JS.API.${verb}.${EVENTS_STREAM}`,
      ),
      `$JS.API.CONSUMER.LIST.${EVENTS_STREAM}`,
      ...consumerSubjects('*'),
    ],
    deny: RESERVED_CONSUMERS.flatMap(consumerSubjects),
  },
  // Inboxes and deliver subjects are the client's own choice, so these cannot be a list of what is allowed.
  subscribe: { deny: [`${INBOX_PREFIX}.>`, 'midwatch.work.>', 'midwatch.dead.>', '$JS.>', '$SYS.>'] },
};

/** The text of nats-server's configuration file, which may be JSON. */
export function natsConfig(stored: Stored, port: number): string {
  const users = [
    { user: OWN_USER, password: stored.nats_password },
    { user: FEED_USER, password: stored.feed_password, permissions: FEED_PERMISSIONS },
  ];
  // Ceilings on what the streams may reserve together. Nothing is allocated up front.
  const jetstream = { store_dir: 'nats', max_file_store: 4 * GIB, max_memory_store: GIB };
  return `${JSON.stringify({ host: LOOPBACK, port, jetstream, authorization: { users } }, null, 2)}\n`;
}
