// The URLs of the Healthchecks.io ping protocol. The refusals are worded as its clients expect.
import { NAME, Refusal, derivedId } from '#libs/contracts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const HIGHEST_EXIT_STATUS = 255;

export type Address = { uuid: string } | { key: string; slug: string; create: boolean };

export interface Signal {
  kind: 'start' | 'success' | 'fail' | 'log';
  /** Only when the URL gave one. */
  exit_code: number | null;
  /** Hashed, since a job may pass its secret UUID. */
  rid?: string;
}

export function pingNotFound(): Refusal {
  return new Refusal('not_found', 'not found');
}

/** Reads what follows `/ping/` in a URL. */
export function parsePing(path: string, query: URLSearchParams): { address: Address; signal: Signal } {
  const [first = '', ...rest] = path.replace(/\/$/, '').split('/');
  const address = UUID.test(first) ? { uuid: first.toLowerCase() } : bySlug(first, rest.shift(), query);
  if (rest.length > 1) throw pingNotFound();
  const rid = query.get('rid');
  if (rid !== null && !UUID.test(rid)) throw new Refusal('invalid', 'invalid uuid format');
  return {
    address,
    signal: { ...signalOf(rest[0]), rid: rid === null ? undefined : derivedId('rid', rid.toLowerCase()) },
  };
}

function bySlug(key: string, slug: string | undefined, query: URLSearchParams): Address {
  if (slug === undefined) throw pingNotFound();
  if (!NAME.test(slug)) throw new Refusal('invalid', 'invalid url format');
  return { key, slug, create: query.get('create') === '1' };
}

function signalOf(suffix: string | undefined): Signal {
  if (suffix === undefined) return { kind: 'success', exit_code: null };
  if (suffix === 'start' || suffix === 'fail' || suffix === 'log') return { kind: suffix, exit_code: null };
  if (!/^\d+$/.test(suffix)) throw pingNotFound();
  const exit_code = Number(suffix);
  if (exit_code > HIGHEST_EXIT_STATUS) throw new Refusal('invalid', 'invalid url format');
  return { kind: exit_code === 0 ? 'success' : 'fail', exit_code };
}
