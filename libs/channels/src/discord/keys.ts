import type { DiscordChannel } from '#libs/contracts';
import { Key, url } from '#libs/file-keys';
import { Endpoint, Type } from '../shared-keys';

export class Keys implements DiscordChannel {
  @Type('discord')
  type!: 'discord';

  @Key(url(), "A channel's webhook.", "Add the URL of a channel's webhook.")
  url!: string;

  @Endpoint()
  endpoint?: string;
}
