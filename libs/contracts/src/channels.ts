import type { Delivery } from './incidents';

export interface WebhookChannel {
  type: 'webhook';
  url: string;
  /** The Standard Webhooks signing secret. */
  secret: string;
}

export type Channel = WebhookChannel;

export interface ChannelTest extends Delivery {
  channel: string;
}

export interface ChannelEvents {
  /** The owner says that a test mail reached them. */
  'mail.confirmed': { by: string; to: string };
}
