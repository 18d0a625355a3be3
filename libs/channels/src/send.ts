import { mapStrings, type Channel, type Delivery } from '#libs/contracts';
import { expand, referencesIn } from '#libs/secrets';
import { sendDiscord } from './discord/discord';
import { sendEmail } from './email/email';
import { sendNtfy } from './ntfy/ntfy';
import { sendPagerDuty } from './pagerduty/pagerduty';
import { refused, type Lookup, type Outgoing, type Sender } from './sender';
import { sendSlack } from './slack/slack';
import { sendTelegram } from './telegram/telegram';
import { sendWebhook } from './webhook/webhook';

const SENDERS: { [Type in Channel['type']]: Sender<Extract<Channel, { type: Type }>> } = {
  discord: sendDiscord,
  email: sendEmail,
  ntfy: sendNtfy,
  pagerduty: sendPagerDuty,
  slack: sendSlack,
  telegram: sendTelegram,
  webhook: sendWebhook,
};

/** Sends a notice to a channel, whose `${NAME}` references are resolved only here. */
export async function send(channel: Channel, lookup: Lookup, notice: Outgoing, timeoutMs: number): Promise<Delivery> {
  const missing = referencesIn(JSON.stringify(channel)).find((name) => lookup(name) === undefined);
  if (missing !== undefined) return refused(`\${${missing}} is not set: \`midwatch secrets set ${missing}\``);
  const resolved = mapStrings(channel, (text) => expand(text, lookup).trim());
  return (SENDERS[channel.type] as Sender<Channel>)(resolved, notice, timeoutMs, lookup);
}

/** Mails a notice through the installation's provider. */
export function sendMail(to: string, lookup: Lookup, notice: Outgoing, timeoutMs: number): Promise<Delivery> {
  return send({ type: 'email', to }, lookup, notice, timeoutMs);
}
