import type { Problem } from '#libs/contracts';

/** Where Midwatch is. Behind a reverse proxy it may have a path. */
export const ROOT = new URL(document.baseURI);

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';
export type Query = Record<string, string | number | boolean | null | undefined>;

export class Refused extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** A path whose values stay one segment each: path`/runners/${name}`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function urlOf(route: string, query: Query = {}): URL {
  const url = new URL(`api/v1${route}`, ROOT);
  for (const [name, value] of Object.entries(query))
    if ((value ?? '') !== '') url.searchParams.set(name, String(value));
  return url;
}

export async function request<Reply>(
  method: Method,
  route: string,
  { query, body, signal }: { query?: Query; body?: unknown; signal?: AbortSignal } = {},
): Promise<Reply> {
  const headers = { 'midwatch-session': '1', ...(body !== undefined && { 'content-type': 'application/json' }) };
  const reply = await fetch(urlOf(route, query), { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error('Midwatch cannot be reached.');
  });
  if (reply.ok) return (reply.status === 204 ? undefined : await reply.json()) as Reply;
  if (reply.headers.get('content-type')?.includes('problem+json')) throw new Refused((await reply.json()) as Problem);
  throw new Error(`Midwatch cannot be reached: the proxy before it answered ${reply.status}.`);
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof Refused && error.problem.status === status;
}
