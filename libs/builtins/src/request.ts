import { unescape } from 'node:querystring';
import { cut, messageOf } from '#libs/contracts';
import { Failure } from './failure';

const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Request {
  url: URL;
  method: string;
  headers: Headers;
  body?: string;
  /** Seconds, for the whole answer. */
  timeout: number;
  /** The rest of a longer answer is not read. */
  mostBytes: number;
  /** Redirects that are the answer, and are not followed. */
  final?: number[];
}

export interface Answer {
  url: URL;
  status: number;
  headers: Headers;
  bytes: Buffer;
  isCut: boolean;
}

export function urlOf(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Failure(
    base
      ? `${base.host} pointed at an address that is not an http or https URL.`
      : '"url" is not an http or https URL once its references are filled in.',
  );
}

/** Fills in the references of a URL and its headers. A password in the URL becomes basic authentication. */
export function prepare(
  settings: { url: string; headers?: Record<string, string> },
  expand: (text: string) => string,
): Pick<Request, 'url' | 'headers'> {
  const url = urlOf(expand(settings.url));
  const headers = new Headers({ 'user-agent': 'midwatch' });
  if (url.username || url.password)
    headers.set(
      'authorization',
      `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`,
    );
  url.username = url.password = '';
  for (const [name, written] of Object.entries(settings.headers ?? {})) {
    const value = expand(written).trim();
    if (/[^\t\x20-\x7e\xa0-\xff]/.test(value))
      throw new Failure(`The header ${name} holds a line break or a character outside Latin-1. Remove or encode it.`);
    headers.set(name, value);
  }
  return { url, headers };
}

export async function send(request: Request, signal: AbortSignal): Promise<Answer> {
  const timeout = AbortSignal.timeout(Math.min(Math.ceil(request.timeout * 1000), LONGEST_TIMER_MS));
  try {
    return await follow(request, AbortSignal.any([signal, timeout]));
  } catch (error) {
    if (signal.aborted || error instanceof Failure) throw error;
    const why = timeout.aborted
      ? `no whole answer in ${request.timeout} s`
      : messageOf((error as Error).cause ?? error);
    throw new Failure(`${request.method} ${request.url.host}: ${why}`, 'unknown');
  }
}

async function follow(request: Request, signal: AbortSignal): Promise<Answer> {
  let { url, method, headers, body } = request;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' });
    const { status } = response;
    const location = response.headers.get('location');
    if (location === null || !REDIRECTS.includes(status) || request.final?.includes(status))
      return { url, status, headers: response.headers, ...(await bodyOf(response, request.mostBytes)) };
    await response.body?.cancel();
    const next = urlOf(location, url);
    const isRead = method === 'GET' || method === 'HEAD';
    if (!isRead && status === 303) [method, body] = ['GET', undefined];
    // A browser would go on with a GET, and the call would seem to have worked.
    else if (!isRead && (status < 307 || next.origin !== url.origin))
      throw new Failure(
        `${method} ${url.host} was redirected to ${next.origin}${next.pathname}. Use that as "url", or expect status ${status}.`,
        'tool',
        status,
      );
    // Any header may hold a credential.
    if (next.origin !== url.origin) headers = new Headers({ 'user-agent': 'midwatch' });
    url = next;
  }
  throw new Failure(`${request.method} ${request.url.host}: more than ${MOST_REDIRECTS} redirects`);
}

async function bodyOf(response: Response, mostBytes: number): Promise<Pick<Answer, 'bytes' | 'isCut'>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((size += chunk.length) > mostBytes) break;
  }
  return { bytes: Buffer.concat(chunks), isCut: size > mostBytes };
}

/** It names only the host, since a path or a query may be a secret. */
export function refused(method: string, answer: Answer, expected: string, mask: (text: string) => string): Failure {
  const said = cut(mask(answer.bytes.subarray(0, 65_536).toString()).replace(/\s+/g, ' ').trim(), 200);
  const message = `${method} ${answer.url.host} answered HTTP ${answer.status}, not ${expected}${said && `: ${said}`}`;
  return new Failure(message, 'tool', answer.status);
}
