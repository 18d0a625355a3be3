import type { WebhookChannel } from '#libs/contracts';
import { Key, MAKE_A_SECRET, signingSecret, url } from '#libs/file-keys';
import { Type } from '../shared-keys';

export class Keys implements WebhookChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['endpoint', 'url']]);

  @Type('webhook')
  type!: 'webhook';

  @Key(url(), 'Where notices are posted.', 'Add the URL that notices are posted to.')
  url!: string;

  @Key(signingSecret(), 'The Standard Webhooks secret that signs each notice.', MAKE_A_SECRET)
  secret!: string;
}
