import type { NtfyChannel } from '#libs/contracts';
import { Key } from '#libs/file-keys';
import { Endpoint, issued, Type } from '../shared-keys';

export class Keys implements NtfyChannel {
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
