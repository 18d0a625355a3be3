import { type Command, Option } from 'commander';
import { LIMITS } from '#libs/contracts';
import { DEFAULT_LIMIT } from '../options';
import { describe } from './parts';
import { wholeNumber } from './values';

/** Adds the `list` that a group of commands runs when none is named. */
export function defineList(group: Command, description: string): Command {
  group.addOption(limitOption());
  return describe(group.command('list', { isDefault: true }), description, [`${group.name()} list --limit 10`]);
}

export function limitOption(): Option {
  const description = `list at most this many (default: ${DEFAULT_LIMIT})`;
  return new Option('--limit <n>', description).argParser(wholeNumber(1, LIMITS.listedItems));
}
