import { Webhook } from 'standardwebhooks';
import type { Delivery, WebhookChannel } from '#libs/contracts';
import { post } from '../post';
import { refused, type Outgoing } from '../sender';

/** Signed by the Standard Webhooks scheme: a repeat keeps its id, and gets a new timestamp and signature. */
export async function sendWebhook(
  { url, secret }: WebhookChannel,
  { id, body }: Outgoing,
  timeoutMs: number,
): Promise<Delivery> {
  const payload = JSON.stringify(body);
  const now = new Date();
  let signature: string;
  try {
    signature = new Webhook(secret).sign(id, now, payload);
  } catch {
    return refused('its secret is not whsec_ followed by base64');
  }
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': Math.floor(now.getTime() / 1000),
    'webhook-signature': signature,
  };
  return post({ url, headers, body: payload }, timeoutMs);
}
