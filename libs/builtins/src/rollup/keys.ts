import { BUILTIN_LIMITS, OUTPUT_LIMITS, type Decimal, type Source } from '#libs/contracts';
import { atMostEntries, count, Key, type Kind, mapOf, nested, oneOf } from '#libs/file-keys';
import { decimal, field, fields, FROM, number, source } from '../shared-keys';

export class RollupSettings {
  @Key(source, FROM)
  from?: Source;

  @Key(fields, 'The fields whose values make a group.', 'Name one, such as "group_by: team".')
  group_by!: string[];

  @Key(
    atMostEntries(BUILTIN_LIMITS.fields, mapOf(field, number(-1e9, 1e9), 'impact: 2')),
    "An item's score is the sum of these fields, each times its weight. Default: every item scores 1.",
  )
  weights: Record<string, number> = {};

  @Key(oneOf(['sum', 'mean']), "How a group's score follows from those of its items.")
  aggregate: 'sum' | 'mean' = 'sum';

  @Key(field, 'A field that says how much each item counts. Default: each counts once.')
  weight_by?: string;

  @Key(count(1, OUTPUT_LIMITS.perAttempt), 'Only this many of the highest groups are reported. Default: all.')
  top?: number;

  @Key(decimal, 'The decimal mark, for numbers that do not show it.')
  decimal?: Decimal;
}

export const keys: Kind = nested(RollupSettings);
