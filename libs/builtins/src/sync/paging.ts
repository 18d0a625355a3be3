// A position is text: an API's own cursor, a page's number, an offset, or the path and query of a link. Null is the start.
import { BUILTIN_LIMITS } from '#libs/contracts';
import { Failure } from '../failure';
import { textOf } from '../reading';
import { urlOf, type Answer } from '../request';
import type { ParsedPage } from './batches';
import type { SyncPaging } from './keys';

/** Stands in a link for a parameter's value in `url`, which may be a secret that the log must not hold. */
const AS_IN_URL = '~as-in-url~';

export function urlAt(start: URL, paging: SyncPaging, position: string | null): URL {
  const url = new URL(start);
  if (paging.type === 'link') {
    if (position === null) return url;
    const restore = (_: string, lead: string, name: string): string => `${lead}${name}=${rawValues(start).get(name)}`;
    return new URL(start.origin + position.replace(new RegExp(`([?&])([^=&]*)=${AS_IN_URL}`, 'g'), restore));
  }
  const value = position ?? { cursor: null, page: String(paging.first_page ?? 1), offset: '0' }[paging.type];
  if (value !== null) url.searchParams.set(paging.param ?? paging.type, value);
  return url;
}

/** The position after a page, if it names one. */
export function positionAfter(
  start: URL,
  paging: SyncPaging,
  position: string | null,
  page: ParsedPage,
  answer: Answer,
): string | null {
  if (paging.type === 'page') return String(Number(position ?? paging.first_page ?? 1) + 1);
  if (paging.type === 'offset') return String(Number(position ?? 0) + page.count);
  const fromHeader = paging.type === 'link' && paging.next === undefined;
  const next = fromHeader ? nextLink(answer.headers.get('link') ?? '') : textOf(page.next === false ? null : page.next);
  if (next.length > BUILTIN_LIMITS.cursorChars)
    throw new Failure(`The next cursor is longer than ${BUILTIN_LIMITS.cursorChars} characters. Check "paging.next".`);
  if (next === '' && page.hasMore === true)
    throw new Failure('The answer says that there is more, and names no next page. Check "paging.next".');
  if (next === '' || paging.type === 'cursor') return next || null;

  const link = urlOf(next, answer.url);
  // Behind a proxy, an API often writes http for https. Only the path and the query are used.
  if (link.hostname !== start.hostname)
    throw new Failure(
      `The next page is on another host, ${link.host}, which must not get the headers. Use that host in "url".`,
    );
  const hide = (pair: string, lead: string, name: string, value: string): string => {
    const own = rawValues(start).get(name);
    const isOwn = own && new URLSearchParams(`v=${own}`).get('v') === new URLSearchParams(`v=${value}`).get('v');
    return isOwn ? `${lead}${name}=${AS_IN_URL}` : pair;
  };
  return link.pathname + link.search.replace(/([?&])([^=&]*)=([^&]*)/g, hide);
}

function rawValues({ search }: URL): Map<string, string> {
  return new Map([...search.matchAll(/[?&]([^=&]*)=([^&]*)/g)].map(([, name = '', value = '']) => [name, value]));
}

function nextLink(header: string): string {
  const links = [...header.matchAll(/<([^<>]*)>([^<]*)/g)];
  return links.find(([, , about = '']) => /;\s*rel\s*=\s*("([^"]* )?next[ "]|next\b)/i.test(about))?.[1] ?? '';
}
