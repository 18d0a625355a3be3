import { EVENTS_STREAM, type CloudEvent, type ReplayResult } from '#libs/contracts';
import { streamMessages } from '#libs/testing';
import type { Held } from './evidence';
import type { Rig } from './rig';

/** Reads what Midwatch holds, through its API and from the broker. */
export async function collect(rig: Rig): Promise<Held> {
  const client = rig.client();
  const messages = await streamMessages(rig.nats.url, EVENTS_STREAM);
  const log = (await client.events()).reverse();
  const runs = await client.runs();
  const pings = runs.filter(({ trigger }) => trigger === 'ping');

  return {
    log,
    feed: messages.map(({ text }) => JSON.parse(text) as CloudEvent),
    runs,
    pingBodies: await Promise.all(pings.map(async ({ run_id }) => (await client.output(run_id)).text.trim())),
    spend: await client.spend(),
    ailments: await rig.ailments(),
    deaths: [...rig.members].flatMap(([name, { deaths }]) => deaths.map((how) => `${name} ended with ${how}`)),
  };
}

/** Rebuilds every read model and snapshot from the log, and compares them with the live ones. */
export async function verifyReplay(rig: Rig): Promise<ReplayResult['rebuilt']> {
  let failure = 'it said nothing';
  for await (const message of rig.client().replay({ verify: true })) {
    if (message.kind === 'done') return message.result.rebuilt;
    if (message.kind === 'failed') failure = message.detail;
  }
  throw new Error(`The replay failed: ${failure}`);
}
