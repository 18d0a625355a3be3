// The settings that say who is paged, and when nobody is.
import type { Hours, MaintenanceWindow, Rotation, Weekday } from '#libs/contracts';
import {
  type Between,
  duration,
  filledList,
  Key,
  type Kind,
  line,
  listOfAtMost,
  localTime,
  name,
  nested,
  optional,
  timeOfDay,
  timezone,
  weekday,
} from '#libs/file-keys';
import { CHANNEL_NAME_CHARS } from './channels';

const START_AND_END: ReadonlyMap<string, string> = new Map([
  ['start', 'from'],
  ['end', 'to'],
  ['until', 'to'],
  ['tz', 'timezone'],
]);

class HoursKeys implements Hours {
  static readonly mistaken: ReadonlyMap<string, string> = START_AND_END;

  @Key(timeOfDay(), 'The time of day at which it starts.', 'Add a time, such as from: "22:00".')
  from!: string;

  @Key(timeOfDay(), 'When it ends, which may be on the next day.', 'Add a time, such as to: "07:00".')
  to!: string;

  @Key(timezone(), 'The time zone of both times.')
  timezone: string = 'UTC';
}

const hasLength: Between<Hours> = ({ from, to }, place) => {
  if (from !== undefined && from === to) {
    place.at('to').refuse('It ends when it starts.', 'Give two different times. A whole day is "00:00" to "23:59".');
  }
};

export const quietHours: Kind = optional(HoursKeys, hasLength);

class MaintenanceKeys extends HoursKeys implements MaintenanceWindow {
  @Key(
    filledList(7, weekday(), 'Name a day, or remove the key for every day.'),
    'The days on which it starts. Default: every day.',
  )
  days?: Weekday[];

  @Key(
    filledList(1000, name(), 'Name a runner, or remove the key for all of them.'),
    'The runners and monitors that it covers. Default: all.',
  )
  runners?: string[];
}

export const maintenanceWindow: Kind = nested(MaintenanceKeys, hasLength);

class OverrideKeys {
  @Key(line(CHANNEL_NAME_CHARS), 'The channel of whoever stands in.', 'Add the channel of whoever stands in.')
  member!: string;

  @Key(localTime(), 'The local time at which it starts.', 'Add a time, such as "from: 2027-01-04T09:00".')
  from!: string;

  @Key(localTime(), 'The local time at which it ends.', 'Add a time, such as "to: 2027-01-05T09:00".')
  to!: string;
}

const override = nested(OverrideKeys, ({ from, to }, place) => {
  if (from !== undefined && to !== undefined && to <= from) {
    place.at('to').refuse('It does not end after it starts.', 'Give a later time. A date alone means its start.');
  }
});

const ADD_MEMBERS = 'List the channel of each person, as in "members: [ana, ben]".';

class RotationKeys implements Rotation {
  @Key(filledList(100, line(CHANNEL_NAME_CHARS), ADD_MEMBERS), 'The channels of its people, in turn.', ADD_MEMBERS)
  members!: string[];

  @Key(duration(1), 'The length of a turn.')
  every: number = 7 * 86_400;

  @Key(
    localTime(),
    "The local time at which the first member's turn starts.",
    'Add a time, such as "start: 2027-01-04T09:00".',
  )
  start!: string;

  @Key(timezone(), 'The time zone of `start` and of the overrides.')
  timezone: string = 'UTC';

  @Key(duration(1), 'A page that is not acknowledged for this long goes to the next member.')
  escalate_after?: number;

  @Key(listOfAtMost(1000, override), 'Stretches in which someone stands in.')
  overrides?: Rotation['overrides'];
}

export const rotation: Kind = nested(RotationKeys);
