// The kinds of value, and the sections, that several built-ins share.
import { BUILTIN_LIMITS, type Layout, type Source } from '#libs/contracts';
import {
  atMostEntries,
  atMostOne,
  filledList,
  Key,
  type Kind,
  line,
  lineOrEmpty,
  mapOf,
  name,
  oneOf,
  optional,
  path,
  Satisfies,
  tidied,
  verbatim,
  withRules,
} from '#libs/file-keys';

export const field: Kind = line(200);
export const fields: Kind = filledList(BUILTIN_LIMITS.fields, field, 'Name at least one field.');
export const decimal: Kind = oneOf(['point', 'comma']);

export function number(minimum: number, maximum: number): Kind {
  return {
    schema: { type: 'number', minimum, maximum },
    read: (value) => (typeof value === 'string' && /^-?(\d+\.?\d*|\.\d+)$/.test(value) ? Number(value) : value),
    rules: [
      Satisfies<unknown>(
        (value) => typeof value === 'number' && value >= minimum && value <= maximum,
        'It is not a number in range.',
        `Use a number from ${minimum} to ${maximum}, with a point before its decimals.`,
      ),
    ],
  };
}

const headerName = withRules(
  verbatim(200),
  Satisfies((value) => /^[\w!#$%&'*+.^`|~-]+$/.test(value), 'It is not a header name.', 'Write it like X-Api-Key.'),
);

export const headers: Kind = atMostEntries(
  BUILTIN_LIMITS.headers,
  mapOf(headerName, lineOrEmpty(8192), 'Authorization: "Bearer ${API_TOKEN}"'),
);

const delimiter = withRules(
  tidied(verbatim(10), (value) => (/^(tab|\\t)$/i.test(value) ? '\t' : value)),
  Satisfies((value) => /^[^"\r\n]$/.test(value), 'It is not a separator.', 'Write one character in quotes, or tab.'),
);

function isEncoding(label: string): boolean {
  try {
    return new TextDecoder(label).encoding !== '';
  } catch {
    return false;
  }
}

export class LayoutKeys implements Layout {
  @Key(
    oneOf(['json', 'jsonl', 'csv']),
    "How it is written. Default: by the name's ending or the content type, else json.",
  )
  format?: Layout['format'];

  @Key(field, 'The dotted path of the list in a JSON document. Default: the document, or its only list.')
  items?: string;

  @Key(delimiter, 'What separates the cells of a CSV file. Default: the one of , ; tab | that its header has.')
  delimiter?: string;

  @Key(
    withRules(line(40), Satisfies(isEncoding, 'It is not an encoding.', 'Use one such as windows-1252 or utf-16le.')),
    'Such as windows-1252 or utf-16le. Default: utf-8.',
  )
  encoding?: string;
}

class SourceKeys extends LayoutKeys implements Source {
  @Key(name(), 'A collection that a sync fills.')
  collection?: string;

  @Key(oneOf(['insight', 'work_item', 'content_opportunity', 'content_asset']), 'The applied outputs of a target.')
  outputs?: Source['outputs'];

  @Key(path(), 'A CSV or JSON file.')
  file?: string;
}

export const source: Kind = optional(SourceKeys, (_, place, body) =>
  atMostOne(['collection', 'outputs', 'file'], body, place),
);
export const FROM = "Where the items come from. Default: the run's input.";
