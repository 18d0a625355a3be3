import type { Delivery } from './incidents';

interface OfService {
  /** Stands for the service's own address: a region, a proxy or a server of one's own. */
  endpoint?: string;
}

export interface WebhookChannel {
  type: 'webhook';
  url: string;
  /** The Standard Webhooks signing secret. */
  secret: string;
}

export interface PagerDutyChannel extends OfService {
  type: 'pagerduty';
  routing_key: string;
}

export interface SlackChannel extends OfService {
  type: 'slack';
  url: string;
}

export interface DiscordChannel extends OfService {
  type: 'discord';
  url: string;
}

export interface TelegramChannel extends OfService {
  type: 'telegram';
  token: string;
  chat_id: string;
}

export interface NtfyChannel extends OfService {
  type: 'ntfy';
  topic: string;
  token?: string;
}

export interface EmailChannel extends OfService {
  type: 'email';
  to: string;
}

export type Channel =
  WebhookChannel | PagerDutyChannel | SlackChannel | DiscordChannel | TelegramChannel | NtfyChannel | EmailChannel;

interface ChannelTraits {
  /** Chat or mail: incidents that open together reach it as one notice. */
  groups: boolean;
  /** It has incidents of its own, so it hears of acknowledgements and does its own repeating. */
  keepsIncidents: boolean;
}

const READ_BY_PEOPLE: ChannelTraits = { groups: true, keepsIncidents: false };

/** Registers each type of channel. Its keys and its sender are in the folder of its name in libs/channels. */
export const CHANNEL_TRAITS: Record<Channel['type'], ChannelTraits> = {
  pagerduty: { groups: false, keepsIncidents: true },
  slack: READ_BY_PEOPLE,
  discord: READ_BY_PEOPLE,
  telegram: READ_BY_PEOPLE,
  email: READ_BY_PEOPLE,
  ntfy: READ_BY_PEOPLE,
  webhook: { groups: false, keepsIncidents: false },
};

export const CHANNEL_TYPES = Object.keys(CHANNEL_TRAITS) as Channel['type'][];

/** Stands for the owner's mail where a channel's name is asked for. */
export const OWNER_MAIL = 'owner_email';

/** A channel without its addresses and keys. */
export interface ChannelSummary {
  name: string;
  type: Channel['type'];
  /** It is mail, and there is no provider or no owner: what is sent to it wakes nobody. */
  outbox_only: boolean;
}

export interface ChannelPage {
  items: ChannelSummary[];
  next_cursor: string | null;
}

export interface ChannelTest extends Delivery {
  channel: string;
}

export interface ChannelEvents {
  /** The owner says that a test mail reached them. */
  'mail.confirmed': { by: string; to: string; provider: string };
}
