import type { TelegramChannel } from '#libs/contracts';
import { Key } from '#libs/file-keys';
import { Endpoint, issued, Type } from '../shared-keys';

export class Keys implements TelegramChannel {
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
