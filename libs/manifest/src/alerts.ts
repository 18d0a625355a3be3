// Whom a runner or a monitor tells of its trouble.
import { Key, line, listOfAtMost, name } from '#libs/file-keys';
import { CHANNEL_NAME_CHARS } from './channels';

export const Owner = (): PropertyDecorator =>
  Key(line(CHANNEL_NAME_CHARS), 'Who answers for it. A rotation or channel of this name gets its pages.');

export const DependsOn = (): PropertyDecorator =>
  Key(listOfAtMost(100, name()), 'Runners or monitors that it needs. While one of them has paged, this one only logs.');

export class RouteKeys {
  @Key(
    line(CHANNEL_NAME_CHARS),
    'The channel or rotation that gets pages. Default: the one named by `owner`, else `page_channel`, else `owner_email`.',
  )
  page?: string;

  @Key(line(CHANNEL_NAME_CHARS), 'The channel or rotation that gets log notices. Default: the local outbox.')
  log?: string;
}
