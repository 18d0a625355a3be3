import { IsNotIn } from 'class-validator';
import {
  OWNER_MAIL,
  type Channel,
  type DiscordChannel,
  type EmailChannel,
  type NtfyChannel,
  type PagerDutyChannel,
  type SlackChannel,
  type TelegramChannel,
  type WebhookChannel,
} from '#libs/contracts';
import {
  checkerOf,
  email,
  isMap,
  Key,
  type Kind,
  line,
  MAKE_A_SECRET,
  OneLine,
  oneOf,
  readSection,
  Satisfies,
  says,
  schemaOf,
  type Section,
  signingSecret,
  text,
  url,
  withRules,
} from '#libs/file-keys';
import { referencesIn } from '#libs/secrets';

export const CHANNEL_NAME_CHARS = 100;

const Type = (type: Channel['type']): PropertyDecorator =>
  Key(oneOf([type]), 'The kind of channel.', `Add "type: ${type}".`);

const Endpoint = (): PropertyDecorator => Key(url(), "Stands for the service's own address.");

/** A value that a service gave out, or a reference to a secret that holds it. */
function issued(pattern: RegExp, looksLike: string): Kind {
  const rule = Satisfies(
    (value) => referencesIn(value).length > 0 || pattern.test(value),
    `It is not ${looksLike}.`,
    'Copy it again, or refer to a secret as "${NAME}".',
  );
  return withRules(line(1000), rule);
}

class WebhookKeys implements WebhookChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['endpoint', 'url']]);

  @Type('webhook')
  type!: 'webhook';

  @Key(url(), 'Where notices are posted.', 'Add the URL that notices are posted to.')
  url!: string;

  @Key(signingSecret(), 'The Standard Webhooks secret that signs each notice.', MAKE_A_SECRET)
  secret!: string;
}

class PagerDutyKeys implements PagerDutyChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['integration_key', 'routing_key']]);

  @Type('pagerduty')
  type!: 'pagerduty';

  @Key(issued(/^\S+$/, 'one word'), "A service's Events API v2 key.", "Add the service's Events API v2 key.")
  routing_key!: string;

  @Endpoint()
  endpoint?: string;
}

class SlackKeys implements SlackChannel {
  @Type('slack')
  type!: 'slack';

  @Key(url(), 'An incoming webhook.', 'Add the URL of an incoming webhook.')
  url!: string;

  @Endpoint()
  endpoint?: string;
}

class DiscordKeys implements DiscordChannel {
  @Type('discord')
  type!: 'discord';

  @Key(url(), "A channel's webhook.", "Add the URL of a channel's webhook.")
  url!: string;

  @Endpoint()
  endpoint?: string;
}

class TelegramKeys implements TelegramChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['bot_token', 'token']]);

  @Type('telegram')
  type!: 'telegram';

  @Key(issued(/^[\w:-]+$/, 'like 123456:ABC-DEF'), "The bot's token.", 'Add the token that BotFather gave.')
  token!: string;

  @Key(issued(/^(-?\d+|@\w+)$/, 'a number or an @name'), 'The chat that the bot writes to.', "Add the chat's id.")
  chat_id!: string;

  @Endpoint()
  endpoint?: string;
}

class NtfyKeys implements NtfyChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['url', 'endpoint']]);

  @Type('ntfy')
  type!: 'ntfy';

  @Key(issued(/^[\w-]{1,64}$/, '1 to 64 letters, digits, _ and -'), 'The topic.', 'Add a topic that is hard to guess.')
  topic!: string;

  @Key(issued(/^\S+$/, 'one word'), 'An access token.')
  token?: string;

  @Endpoint()
  endpoint?: string;
}

class EmailKeys implements EmailChannel {
  @Type('email')
  type!: 'email';

  @Key(email(), 'Who gets the mail.', 'Add one address, like ops@example.org.')
  to!: string;

  @Endpoint()
  endpoint?: string;
}

const SECTIONS: Record<Channel['type'], Section<Channel>> = {
  pagerduty: PagerDutyKeys,
  slack: SlackKeys,
  discord: DiscordKeys,
  telegram: TelegramKeys,
  email: EmailKeys,
  ntfy: NtfyKeys,
  webhook: WebhookKeys,
};
const TYPES = Object.keys(SECTIONS);
const checkType = checkerOf(oneOf(TYPES));

export const channel: Kind = {
  schema: { anyOf: Object.values(SECTIONS).map(schemaOf) },
  rules: [],
  // The type decides which keys there are, so without it the rest cannot be judged.
  read(value, place) {
    if (!isMap(value)) {
      place.refuse('It must be a map.', 'Indent its keys below it, starting with type.');
    } else if (value.type === undefined) {
      place.at('type').refuse('It is missing.', `Add "type:" with one of ${TYPES.join(', ')}.`);
    } else {
      const type = checkType(value.type, place.at('type')) as Channel['type'] | undefined;
      if (type) return readSection(SECTIONS[type], value, place);
    }
    return undefined;
  },
};

export const channelName = withRules(
  text(CHANNEL_NAME_CHARS),
  OneLine,
  Satisfies((name) => name === name.trim(), 'The name starts or ends with a space.', 'Remove the space.'),
  IsNotIn(['__proto__', OWNER_MAIL], says('Midwatch keeps this name for itself.', 'Choose another name.')),
);
