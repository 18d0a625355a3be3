// What starts a runner, beside its schedule and a person.
import { Matches } from 'class-validator';
import type { Chain, EventTrigger, FilterValue } from '#libs/contracts';
import {
  atMostEntries,
  dottedPath,
  Key,
  type Kind,
  line,
  listOfAtMost,
  mapOf,
  name,
  nested,
  optional,
  orBare,
  Satisfies,
  says,
  withoutRepeats,
  withRules,
} from '#libs/file-keys';

const FILTER_CHOICES = 100;

const eventType = withRules(
  line(127),
  Matches(
    /^[\w-]{1,63}\.[\w-]{1,63}$/,
    says('It is not the type of an event.', 'Write two words and a dot, like work_item.created, with no wildcard.'),
  ),
  Satisfies(
    (type) => !/^(event|trigger)\./.test(type),
    "The event queue's own records start no runner.",
    'Name the event that they are about.',
  ),
);

const isFilterValue = (value: unknown): value is FilterValue => value === null || typeof value !== 'object';
const SCALAR = { type: ['string', 'number', 'boolean', 'null'] };

const filterValue: Kind = {
  schema: { anyOf: [SCALAR, { type: 'array', items: SCALAR, minItems: 1, maxItems: FILTER_CHOICES }] },
  rules: [],
  read(value, place) {
    const choices: unknown[] = Array.isArray(value) ? value : [value];
    if (choices.length > 0 && choices.length <= FILTER_CHOICES && choices.every(isFilterValue)) return value;
    place.refuse(
      `It must be one value, or a list of 1 to ${FILTER_CHOICES}.`,
      'For a field inside another, put dots in the key, as in "order.status: paid".',
    );
    return undefined;
  },
};

class TriggerKeys implements EventTrigger {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['type', 'event'],
    ['where', 'filter'],
  ]);

  @Key(eventType, 'The type of the event.', 'Add its type, such as "event: work_item.created".')
  event!: string;

  @Key(
    atMostEntries(20, mapOf(dottedPath, filterValue, 'status: succeeded')),
    "Dotted paths into the event's data, each with the value that it must have, or a list of such.",
  )
  filter?: EventTrigger['filter'];
}

export const triggers: Kind = listOfAtMost(
  20,
  orBare(nested(TriggerKeys), (event) => ({ event })),
);

const runners = withoutRepeats(listOfAtMost(20, name()));

class ChainKeys implements Chain {
  static readonly mistaken: ReadonlyMap<string, string> = new Map([
    ['on_success', 'on_complete'],
    ['on_failure', 'on_error'],
  ]);

  @Key(runners, 'The runners that start when a run has succeeded.')
  on_complete?: string[];

  @Key(runners, 'The runners that start when a run has failed, timed out or been lost.')
  on_error?: string[];
}

export const chain: Kind = optional(ChainKeys);
