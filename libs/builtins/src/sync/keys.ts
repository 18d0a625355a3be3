import {
  count,
  duration,
  exactlyOne,
  flag,
  Key,
  type Kind,
  name,
  nested,
  oneOf,
  optional,
  path,
  url,
} from '#libs/file-keys';
import { field, fields, headers, LayoutKeys } from '../shared-keys';

export class SyncPaging {
  @Key(oneOf(['cursor', 'page', 'offset', 'link']), 'How the API pages.', 'Add one of cursor, page, offset and link.')
  type!: 'cursor' | 'page' | 'offset' | 'link';

  @Key(field, "The query parameter that takes the position. Default: the type's name.")
  param?: string;

  @Key(field, 'The dotted path of the next cursor (default: next_cursor) or URL (default: the Link header).')
  next?: string;

  @Key(field, 'The dotted path of a flag that is false on the last page.')
  has_more?: string;

  @Key(field, 'The dotted path of the number of items that the source has.')
  total?: string;

  @Key(count(0, 1_000_000), 'The number of the first page. Default: 1.')
  first_page?: number;
}

const PAGING_KEYS: Record<SyncPaging['type'], string[]> = {
  cursor: ['param', 'next'],
  page: ['param', 'first_page'],
  offset: ['param', 'total'],
  link: ['next'],
};

const paging = optional(SyncPaging, ({ type, has_more, ...given }, place) => {
  if (type === undefined) return;
  const fix = `Remove it. The keys are ${[...PAGING_KEYS[type], 'has_more'].join(', ')}.`;
  for (const key of Object.keys(given))
    if (!PAGING_KEYS[type].includes(key)) place.at(key).refuse(`Paging by ${type} does not use it.`, fix);
});

export class SyncSettings extends LayoutKeys {
  @Key(name(), 'The collection to fill.', 'Add a name, such as "collection: invoices".')
  collection!: string;

  @Key(fields, 'The fields that together identify an item.')
  key = ['id'];

  @Key(url(), 'A JSON API, or a CSV file on the web.')
  url?: string;

  @Key(path(), 'A CSV or JSON file.')
  file?: string;

  @Key(headers, 'Request headers.')
  headers?: Record<string, string>;

  @Key(paging, 'How to get the next page. Default: there is one page.')
  paging?: SyncPaging;

  @Key(flag(), 'Each run goes on from where the last one ended, and does not read everything again. Default: false.')
  incremental?: boolean;

  @Key(duration(1), 'How long one request may take.')
  timeout = 60;
}

export const keys: Kind = nested(SyncSettings, (settings, place, body) => {
  exactlyOne(SyncSettings, ['url', 'file'], body, place);
  for (const key of ['headers', 'paging'] as const)
    if (settings.file !== undefined && settings[key]) place.at(key).refuse('Only a "url" uses it.', 'Remove it.');
});
