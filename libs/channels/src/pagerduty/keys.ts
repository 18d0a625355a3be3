import type { PagerDutyChannel } from '#libs/contracts';
import { Key } from '#libs/file-keys';
import { Endpoint, issued, Type } from '../shared-keys';

export class Keys implements PagerDutyChannel {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([['integration_key', 'routing_key']]);

  @Type('pagerduty')
  type!: 'pagerduty';

  @Key(issued(/^\S+$/, 'one word'), "A service's Events API v2 key.", "Add the service's Events API v2 key.")
  routing_key!: string;

  @Endpoint()
  endpoint?: string;
}
