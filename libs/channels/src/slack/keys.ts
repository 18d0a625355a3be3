import type { SlackChannel } from '#libs/contracts';
import { Key, url } from '#libs/file-keys';
import { Endpoint, Type } from '../shared-keys';

export class Keys implements SlackChannel {
  @Type('slack')
  type!: 'slack';

  @Key(url(), 'An incoming webhook.', 'Add the URL of an incoming webhook.')
  url!: string;

  @Endpoint()
  endpoint?: string;
}
