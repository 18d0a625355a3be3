// Reacts once to each `runner.completed`, in order. Usage: service.mjs FILE [--after POSITION] [--since TIME]
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client } from 'midwatch';
import { connect, nanos } from 'nats';

const STREAM = 'MIDWATCH_EVENTS';
const TYPE = 'runner.completed';
const { NATS_URL, NATS_PASSWORD, MIDWATCH_URL, MIDWATCH_TOKEN, CONSUMER = 'completions' } = process.env;

const options = { after: { type: 'string', default: '0' }, since: { type: 'string', default: '1970' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [file, after, since] = [positionals[0], Number(values.after), Date.parse(values.since)];
if (!file || !NATS_URL || !Number.isInteger(after) || Number.isNaN(since)) {
  console.error('Usage: NATS_URL=… NATS_PASSWORD=… node service.mjs FILE [--after POSITION] [--since TIME]');
  process.exit(64);
}

/** The last position that it handled, and the latest time. */
const handled = { position: 0, time: '' };
const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
for (const line of lines) remember(JSON.parse(line));

function remember({ position, time }) {
  handled.position = position;
  if (time > handled.time) handled.time = time;
}

function handle({ position, time, data, imported }) {
  if (imported || position <= after || Date.parse(time) < since) return;
  // A restored database uses positions again, with later times.
  if (position <= handled.position && time <= handled.time) return;
  // Your work goes here. Store the position in the same write or transaction, and a crash repeats nothing.
  const { run_id, runner, status } = data;
  appendFileSync(file, `${JSON.stringify({ position, time, run_id, runner, status })}\n`);
  remember({ position, time });
}

/** The stream holds a week. The log has what is older. */
async function catchUp({ streams }) {
  const { state } = await streams.info(STREAM);
  const first = state.messages > 0 ? (await streams.getMessage(STREAM, { seq: state.first_seq })).json() : undefined;
  const from = Math.max(after, handled.position);
  if (first && (first.position <= from + 1 || Date.parse(first.time) < since)) return;
  if (!MIDWATCH_URL) return console.error('Without MIDWATCH_URL, events that have left the stream are passed over.');
  const client = new Client({ url: MIDWATCH_URL, token: MIDWATCH_TOKEN });
  for (const event of (await client.events({ type: TYPE, after: from })).reverse()) handle(event);
}

async function consume(connection) {
  const manager = await connection.jetstreamManager();
  // With an empty file it starts over, whatever an earlier consumer of this name has acknowledged.
  if (handled.position === 0) await manager.consumers.delete(STREAM, CONSUMER).catch(() => undefined);
  await catchUp(manager);
  // This changes nothing if the consumer is there. It is gone whenever Midwatch has made the stream again.
  await manager.consumers.add(STREAM, {
    durable_name: CONSUMER,
    filter_subject: `midwatch.events.${TYPE}.*`,
    ack_policy: 'explicit',
    ack_wait: nanos(5000),
    // One at a time. A redelivery that came after later events would be skipped for its position.
    max_ack_pending: 1,
  });
  const consumer = await connection.jetstream().consumers.get(STREAM, CONSUMER);
  const messages = await consumer.consume({ abort_on_missing_resource: true, idle_heartbeat: 1000 });
  void connection.closed().then(() => messages.stop());
  for await (const message of messages) {
    handle(message.json());
    message.ack();
  }
}

// After any break it starts over, so that it looks for its consumer again.
for (; ; await sleep(1000)) {
  let connection;
  try {
    connection = await connect({ servers: NATS_URL, user: 'feed', pass: NATS_PASSWORD, reconnect: false });
    await consume(connection);
  } catch (error) {
    console.error(error.message);
  }
  await connection?.close();
}
