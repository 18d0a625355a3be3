import { IsNotIn } from 'class-validator';
import type { Channel, Settings, WebhookChannel } from '#libs/contracts';
import { baseUrl, email, MAKE_A_SECRET, signingSecret, url, urlOrEmpty } from './keys/addresses';
import { mapOf } from './keys/collections';
import { checkerOf, isMap, type Kind, says, withRules } from './keys/kind';
import { OneLine, oneOf, Satisfies, text } from './keys/scalars';
import { Key, nested, schemaOf } from './keys/section';

export const CHANNEL_NAME_CHARS = 100;

const channelType = oneOf(['webhook'], ['pagerduty', 'slack', 'discord', 'telegram', 'email', 'ntfy']);
const checkChannelType = checkerOf(channelType);

class WebhookKeys implements WebhookChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['endpoint', 'url']]);

  @Key(channelType, 'The kind of channel.', 'Add "type: webhook".')
  type!: 'webhook';

  @Key(url(), 'Where notices are posted.', 'Add the URL that notices are posted to.')
  url!: string;

  @Key(signingSecret(), 'The Standard Webhooks secret that signs each notice.', MAKE_A_SECRET)
  secret!: string;
}

const webhook = nested(WebhookKeys);

const channel: Kind = {
  schema: schemaOf(WebhookKeys),
  rules: [],
  read(value, place) {
    // The type decides which keys there are, so with a wrong one the rest cannot be judged.
    const wrongType = isMap(value) && 'type' in value && checkChannelType(value.type, place.at('type')) === undefined;
    return wrongType ? undefined : webhook.read(value, place);
  },
};

const channelName = withRules(
  text(CHANNEL_NAME_CHARS),
  OneLine,
  Satisfies((name) => name === name.trim(), 'The name starts or ends with a space.', 'Remove the space.'),
  IsNotIn(['__proto__'], says('Midwatch keeps this name for itself.', 'Choose another name.')),
);

/** The keys of the settings. To add one, declare it here and in `Settings`, and take it off `unsupported`. */
export class SettingsKeys implements Settings {
  static readonly unsupported: readonly string[] =
    'budget dead_letters prices quiet_hours retention roles rotations'.split(' ');

  @Key(email(), 'Gets the pages that no channel takes.')
  owner_email?: string;

  @Key(baseUrl(), 'The base of every link in a notice.')
  public_url?: string;

  @Key(urlOrEmpty(), "A URL outside the installation's network, as a canary. Empty: none.")
  external_check_url?: string;

  @Key(mapOf(channelName, channel, 'audit: { type: webhook, url: …, secret: … }'), 'Where notices can go, by name.')
  channels?: Record<string, Channel>;
}
