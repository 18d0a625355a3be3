// Where a runner's outputs may go.
import { Matches } from 'class-validator';
import type { OutputTarget, Target } from '#libs/contracts';
import {
  type Between,
  exactlyOne,
  Key,
  type Kind,
  line,
  listOfAtMost,
  mentions,
  nested,
  oneOf,
  orBare,
  says,
  signingSecret,
  url,
  withRules,
} from '#libs/file-keys';
import { CHANNEL_NAME_CHARS } from './channels';

const KEYS_OF: Record<Target, readonly (keyof OutputTarget)[]> = {
  insight: [],
  work_item: [],
  content_opportunity: [],
  content_asset: [],
  slack: ['channel', 'url'],
  webhook: ['channel', 'url', 'secret'],
  fibery_task: ['url', 'token', 'type', 'title_field', 'body_field'],
};
const TARGETS = Object.keys(KEYS_OF);

const FIBERY_NEEDS = {
  url: 'Add the URL of the workspace, like https://acme.fibery.io.',
  token: 'Add an API token, as "${FIBERY_TOKEN}".',
  type: 'Add the database that gets the tasks, like Space/Task.',
};

const fiberyName = withRules(
  line(200),
  Matches(/^[^/]+\/.+$/, says('It does not start with its space.', 'Write it like Space/Task or Space/Name.')),
);

class OutputKeys implements OutputTarget {
  @Key(oneOf(TARGETS), 'What it may stage.', `Add "target:" with one of ${TARGETS.join(', ')}.`)
  target!: Target;

  @Key(line(CHANNEL_NAME_CHARS), 'For slack and webhook: a channel of that type.')
  channel?: string;

  @Key(url(), "For slack and webhook: where to post, in place of a channel. For fibery_task: the workspace's URL.")
  url?: string;

  @Key(signingSecret(), 'Signs a webhook that has its own `url`.')
  secret?: string;

  @Key(line(1000), 'For fibery_task: an API token.')
  token?: string;

  @Key(fiberyName, 'For fibery_task: the database, such as Space/Task.')
  type?: string;

  @Key(fiberyName, 'For fibery_task. Default: Space/Name.')
  title_field?: string;

  @Key(fiberyName, 'For fibery_task. Default: Space/Description.')
  body_field?: string;
}

const fitsItsTarget: Between<OutputTarget> = ({ target, ...keys }, place, body) => {
  if (target === undefined) return;
  for (const key of Object.keys(keys) as (keyof OutputTarget)[]) {
    if (!KEYS_OF[target].includes(key)) place.at(key).refuse(`The target ${target} has no such key.`, 'Remove it.');
  }
  if (target === 'slack' || target === 'webhook') exactlyOne(OutputKeys, ['channel', 'url'], body, place);
  if (target === 'webhook' && keys.secret !== undefined && keys.channel !== undefined) {
    place.at('secret').refuse('A channel signs with its own secret.', 'Remove it.');
  }
  for (const [key, fix] of target === 'fibery_task' ? Object.entries(FIBERY_NEEDS) : []) {
    if (!mentions(OutputKeys, body, key)) place.at(key).refuse('It is missing.', fix);
  }
};

export const outputs: Kind = listOfAtMost(
  TARGETS.length,
  orBare(nested(OutputKeys, fitsItsTarget), (target) => ({ target })),
);
