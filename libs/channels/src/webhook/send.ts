import { Webhook } from 'standardwebhooks';
import type { Delivery, WebhookChannel } from '#libs/contracts';
import { post } from '../post';
import { refused, type Outgoing } from '../sender';

export function send(channel: WebhookChannel, { id, body }: Outgoing, timeoutMs: number): Promise<Delivery> {
  return postWebhook(channel, id, body, timeoutMs);
}

/** With a secret, it is signed by the Standard Webhooks scheme: a repeat keeps its id, and gets a new timestamp and signature. */
export async function postWebhook(
  { url, secret }: { url: string; secret?: string },
  id: string,
  body: object,
  timeoutMs: number,
): Promise<Delivery> {
  const payload = JSON.stringify(body);
  const now = new Date();
  let signature: string | undefined;
  try {
    if (secret !== undefined) signature = new Webhook(secret).sign(id, now, payload);
  } catch {
    return refused('its secret is not whsec_ followed by base64');
  }
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': Math.floor(now.getTime() / 1000),
    ...(signature && { 'webhook-signature': signature }),
  };
  return post({ url, headers, body: payload }, timeoutMs);
}
