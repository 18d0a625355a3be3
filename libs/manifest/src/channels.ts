import { IsNotIn } from 'class-validator';
import type { WebhookChannel } from '#libs/contracts';
import { MAKE_A_SECRET, signingSecret, url } from './keys/addresses';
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

export const channel: Kind = {
  schema: schemaOf(WebhookKeys),
  rules: [],
  read(value, place) {
    // The type decides which keys there are, so with a wrong one the rest cannot be judged.
    const wrongType = isMap(value) && 'type' in value && checkChannelType(value.type, place.at('type')) === undefined;
    return wrongType ? undefined : webhook.read(value, place);
  },
};

export const channelName = withRules(
  text(CHANNEL_NAME_CHARS),
  OneLine,
  Satisfies((name) => name === name.trim(), 'The name starts or ends with a space.', 'Remove the space.'),
  IsNotIn(['__proto__'], says('Midwatch keeps this name for itself.', 'Choose another name.')),
);
