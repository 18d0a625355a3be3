import type { EmailChannel } from '#libs/contracts';
import { email, Key } from '#libs/file-keys';
import { Endpoint, Type } from '../shared-keys';

export class Keys implements EmailChannel {
  @Type('email')
  type!: 'email';

  @Key(email(), 'Who gets the mail.', 'Add one address, like ops@example.org.')
  to!: string;

  @Endpoint()
  endpoint?: string;
}
