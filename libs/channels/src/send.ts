import { mapStrings, type Channel, type Delivery } from '#libs/contracts';
import { expand, referencesIn } from '#libs/secrets';
import { SENDERS } from './folders';
import { refused, type Lookup, type Outgoing } from './sender';

/** Sends a notice to a channel, whose `${NAME}` references are resolved only here. */
export async function send(channel: Channel, lookup: Lookup, notice: Outgoing, timeoutMs: number): Promise<Delivery> {
  const missing = referencesIn(JSON.stringify(channel)).find((name) => lookup(name) === undefined);
  if (missing !== undefined) return refused(`\${${missing}} is not set: \`midwatch secrets set ${missing}\``);
  const resolved = mapStrings(channel, (text) => expand(text, lookup).trim());
  return SENDERS[channel.type](resolved, notice, timeoutMs, lookup);
}

/** Mails a notice through the installation's provider. */
export function sendMail(to: string, lookup: Lookup, notice: Outgoing, timeoutMs: number): Promise<Delivery> {
  return send({ type: 'email', to }, lookup, notice, timeoutMs);
}
