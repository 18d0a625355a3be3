import {
  type Channel,
  type DeadLetterRules,
  DEFAULT_DEAD_LETTER_RULES,
  type Hours,
  type MaintenanceWindow,
  type Price,
  type Rotation,
  type Settings,
} from '#libs/contracts';
import {
  baseUrl,
  count,
  dollars,
  duration,
  email,
  Key,
  listOfAtMost,
  mapOf,
  optional,
  type Place,
  readSection,
  urlOrEmpty,
} from '#libs/file-keys';
import { DEFAULT_EXTERNAL_CHECK_URL } from '#libs/runs';
import { channel, channelName } from './channels';
import { prices, roles } from './models';
import { maintenanceWindow, quietHours, rotation } from './on-call';

class BudgetKeys {
  @Key(dollars(), 'The most that all runners together may spend in a day.')
  per_day_usd?: number;

  @Key(dollars(), 'The most that all runners together may spend in a month.')
  per_month_usd?: number;
}

class DeadLetterKeys implements DeadLetterRules {
  @Key(duration(1), 'The wait before the first drain. It doubles for each later one.')
  drain_every: number = DEFAULT_DEAD_LETTER_RULES.drain_every;

  @Key(count(0, 100_000), 'More open dead letters than this raise the alarm.')
  max_depth: number = DEFAULT_DEAD_LETTER_RULES.max_depth;

  @Key(duration(1), 'An open dead letter that is older than this raises the alarm.')
  max_age: number = DEFAULT_DEAD_LETTER_RULES.max_age;
}

/** The keys of the settings. To add one, declare it here and in `Settings`. */
export class SettingsKeys implements Settings {
  @Key(email(), 'Gets the pages that no channel takes.')
  owner_email?: string;

  @Key(baseUrl(), 'The base of every link in a notice.')
  public_url?: string;

  @Key(
    urlOrEmpty(),
    `A URL outside the installation's network, as a canary. Empty: none. Default: ${DEFAULT_EXTERNAL_CHECK_URL}.`,
  )
  external_check_url?: string;

  @Key(mapOf(channelName, channel, 'audit: { type: webhook, url: …, secret: … }'), 'Where notices can go, by name.')
  channels?: Record<string, Channel>;

  @Key(channelName, 'The channel or rotation that gets the pages with no route of their own. Default: `owner_email`.')
  page_channel?: string;

  @Key(channelName, 'The channel or rotation that gets the digests. Default: `owner_email`.')
  digest_channel?: string;

  @Key(optional(BudgetKeys), 'The most that the installation may spend, in dollars.')
  budget?: Settings['budget'];

  @Key(quietHours, 'Daily hours in which only a state error pages. Other pages wait until they end.')
  quiet_hours?: Hours;

  @Key(listOfAtMost(100, maintenanceWindow), 'Recurring windows in which pages wait.')
  maintenance?: MaintenanceWindow[];

  @Key(optional(DeadLetterKeys), 'When dead letters are drained, and when they raise the alarm.')
  dead_letters?: DeadLetterRules;

  @Key(
    duration(0, 86_400),
    'How long an executor that is told to stop lets the runs under way go on. Default: `MIDWATCH_DRAIN_TIMEOUT_MS`.',
  )
  drain_timeout?: number;

  @Key(mapOf(channelName, rotation, 'on-call: { members: [ana, ben], start: … }'), 'Who is paged in turn, by name.')
  rotations?: Record<string, Rotation>;

  @Key(
    duration(86_400, 3650 * 86_400),
    'Older probe attempts, run output and transcripts are deleted. Default: they are kept.',
  )
  retention?: number;

  @Key(roles, 'The default model of the skills of each role.')
  roles?: Settings['roles'];

  @Key(prices, 'Dollars for a million tokens, by provider/model. They override the known prices.')
  prices?: Record<string, Price>;
}

/** Checks each key, then the rules between keys. The result counts only if `place` gained no fault. */
export function checkSettings(body: Record<string, unknown>, place: Place): Settings {
  const settings = readSection(SettingsKeys, body, place);
  for (const name of Object.keys(settings.rotations ?? {})) {
    if (Object.hasOwn(settings.channels ?? {}, name)) {
      place.at('rotations').at(name).refuse('A channel has this name too.', 'Rename one of the two.');
    }
  }
  return settings;
}
