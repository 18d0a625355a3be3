import { mapStrings, type Channel, type Delivery } from '#libs/contracts';
import { expand, referencesIn } from '#libs/secrets';
import type { Outgoing, Sender } from './sender';
import { sendWebhook } from './webhook/webhook';

const SENDERS: { [Type in Channel['type']]: Sender<Extract<Channel, { type: Type }>> } = { webhook: sendWebhook };

/** Sends a notice to a channel, whose `${NAME}` references are resolved only here. */
export async function send(
  channel: Channel,
  lookup: (name: string) => string | undefined,
  notice: Outgoing,
  timeoutMs: number,
): Promise<Delivery> {
  const missing = referencesIn(JSON.stringify(channel)).find((name) => lookup(name) === undefined);
  if (missing !== undefined) {
    return {
      outcome: 'rejected',
      permanent: true,
      detail: `\${${missing}} is not set: \`midwatch secrets set ${missing}\``,
    };
  }
  const resolved = mapStrings(channel, (text) => expand(text, lookup));
  return SENDERS[channel.type](resolved, notice, timeoutMs);
}
