// Models, their providers and their prices.
import { Matches } from 'class-validator';
import type { Price } from '#libs/contracts';
import {
  filledList,
  Key,
  type Kind,
  line,
  mapOf,
  nested,
  oneOf,
  orBare,
  Satisfies,
  says,
  text,
  tidied,
  url,
  withoutRepeats,
  withRules,
} from '#libs/file-keys';

const MODEL = /^(anthropic|openai)\/\S+$/;
const DEAREST_PRICE = 1_000_000;

const NamesItsProvider = Matches(
  MODEL,
  says(
    'It does not start with its provider.',
    'Write anthropic/MODEL or openai/MODEL. For a compatible server, use one of the two and "base_url".',
  ),
);

export const model: Kind = withRules(
  tidied(line(200), (value) => value.replace(/^\w+\//, (provider) => provider.toLowerCase())),
  NamesItsProvider,
);

export const meter: Kind = withoutRepeats(
  filledList(10, oneOf(['anthropic', 'openai']), 'List anthropic, openai or both, or remove "meter".'),
);

class RoleKeys {
  @Key(model, "The model of this role's skills.", 'Add one, such as "model: openai/my-model".')
  model!: string;

  @Key(url(), 'A compatible server that has this model.')
  base_url?: string;
}

export const roles: Kind = mapOf(
  text(63),
  orBare(nested(RoleKeys), (name) => ({ model: name })),
  'analyst: { model: openai/my-model }',
);

const WRITTEN_PRICE = /^\$?(\d+\.?\d*|\.\d+)$/;

/** Unlike a budget, it may be nothing, as for a model on one's own machine. */
const price: Kind = {
  schema: { type: ['number', 'string'], minimum: 0, maximum: DEAREST_PRICE, pattern: WRITTEN_PRICE.source },
  read: (value) => (typeof value === 'string' && WRITTEN_PRICE.test(value) ? Number(value.replace('$', '')) : value),
  rules: [
    Satisfies<number>(
      (usd) => Number.isFinite(usd) && usd >= 0 && usd <= DEAREST_PRICE,
      'It is not a price.',
      'Write the dollars for a million tokens, like 3 or 0.30, with no comma.',
    ),
  ],
};

class PriceKeys implements Price {
  @Key(price, 'Dollars for a million input tokens.', 'Add the dollars for a million input tokens.')
  input!: number;

  @Key(price, 'Dollars for a million output tokens.', 'Add the dollars for a million output tokens.')
  output!: number;

  @Key(price, 'Dollars for a million tokens that are read from the cache.')
  cache_read?: number;

  @Key(price, 'Dollars for a million tokens that are written to the cache.')
  cache_write?: number;
}

export const prices: Kind = mapOf(
  withRules(text(200), NamesItsProvider),
  nested(PriceKeys),
  'openai/my-model: { input: 3, output: 15 }',
);
